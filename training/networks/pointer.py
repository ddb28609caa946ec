"""The nested-entity network."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from components.question import Ids, Span
from training.networks.base import Inputs, Network, WordFusion

LONGEST = 32
"""The most words in an entity. It keeps time and memory linear in a text's length."""
_PAIRING = 64
_NEVER = -1e4


class PointerNet(Network):
    """Head and tail pointers for each type, with rotary position embeddings (the RoFormer-PointerNet paper).

    A span's score is that of its first word as a head of the type, its last as a tail, and the product of the two
    words' rotated vectors, which depends on their distance and not their place. Spans are scored apart, so they nest.

    Departures from the paper: the rotation is in the pointers, as in Su's GlobalPointer, so any encoder will do; that
    product pairs heads with tails, which the paper's abstract leaves open; and a BiLSTM reads the encoder's states
    first, since they may be frozen.
    """

    shift: Tensor

    def __init__(self, state_size: int, types: int, size: int = 128, rotary: bool = True) -> None:
        super().__init__()
        self.fusion = WordFusion(state_size, size)
        self.lstm = nn.LSTM(size, size, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(0.2)
        self.pointers = nn.Linear(3 * size, 2 * types)
        self.pairing = nn.Linear(3 * size, 2 * _PAIRING)
        nn.init.constant_(self.pointers.bias, -2.0)
        self.register_buffer("shift", torch.zeros(()))
        self._rotary = rotary

    def scores(self, inputs: Inputs) -> Tensor:
        """By text, first word, number of further words, and type."""
        fused = self.fusion(inputs)
        words = self.dropout(torch.cat([fused, self.lstm(fused)[0]], -1))
        heads, tails = self.pointers(words).float().chunk(2, -1)
        queries, keys = self.pairing(words).float().chunk(2, -1)
        places = torch.ones_like(inputs.pieces[0, :, 0]).cumsum(0) - 1
        if self._rotary:
            queries, keys = _rotated(queries, places), _rotated(keys, places)
        lasts = places[:, None] + torch.arange(LONGEST, device=places.device)
        within = torch.minimum(lasts, places[-1])
        pairs = keys[:, within] @ queries.unsqueeze(-1) / _PAIRING**0.5
        scores: Tensor = heads.unsqueeze(2) + tails[:, within] + pairs
        return scores.masked_fill((lasts > within).unsqueeze(-1), _NEVER)

    def forward(self, *inputs: Tensor) -> tuple[Tensor]:
        """A span is an entity if its score is above 0. `shift` trades precision for recall."""
        return (self.scores(Inputs(*inputs)) + self.shift,)

    def loss(self, inputs: Inputs, targets: Tensor) -> Tensor:
        """Every entity must score above 0 and every other span below, however few the entities are."""
        scores = self.scores(inputs).flatten(1)
        scores = torch.cat([torch.zeros_like(scores[:, :1]), scores], 1)
        true = torch.zeros_like(scores, dtype=torch.bool).scatter_(1, targets, True)
        missed = (-scores).masked_fill(~true, _NEVER).logsumexp(1)
        true = torch.cat([torch.zeros_like(true[:, :1]), true[:, 1:]], 1)
        return (missed + scores.masked_fill(true, _NEVER).logsumexp(1)).mean()


def targets_of(texts: Sequence[Sequence[Span]], types: Sequence[str]) -> list[Ids]:
    """Each text's spans as places among its flattened scores, counted from 1. Each row ends in at least one 0."""
    rows = np.zeros((len(texts), 1 + max(map(len, texts))), np.int64)
    for row, spans in zip(rows, texts, strict=True):
        fitting = [span for span in spans if span.last - span.first < LONGEST and span.type in types]
        row[: len(fitting)] = [1 + (a * LONGEST + b - a) * len(types) + types.index(kind) for a, b, kind in fitting]
    return list(rows)


def _rotated(vectors: Tensor, places: Tensor) -> Tensor:
    half = _PAIRING // 2
    angles = places[:, None].float() * 10_000 ** (-torch.arange(half, device=places.device) / half)
    first, second = vectors[..., :half], vectors[..., half:]
    return torch.cat([first * angles.cos() - second * angles.sin(), first * angles.sin() + second * angles.cos()], -1)
