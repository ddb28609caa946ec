"""The wide half of a wide-and-deep classifier."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.svm import LinearSVC
from torch import Tensor, nn

from components.models.runtime import equal_length_batches
from components.models.tokens import OWN_PIECES, PIECE_BUCKETS
from components.question import Ids
from training.networks.base import Network

_MIX, _PRIME = 1_000_003, 2**31 - 1
_MOST_WEIGHTS = 1 << 24
_PIECE_SHARE, _WORD_SHARE = 0.5, 0.6


class NGrams(nn.Module):
    """A linear SVM on TF-IDF weights of words, their pairs and triples, and their pieces.

    The n-grams are hashed from the pieces inside the network, so the served model needs no vocabulary.
    """

    rarity: Tensor
    weights: Tensor
    bias: Tensor

    def __init__(self, texts: Sequence[Ids], targets: Sequence[int], classes: int, spelled: bool) -> None:
        """Fits at once. `texts` holds each text's pieces. `spelled` words add their runs of four and five letters."""
        super().__init__()
        self._spelled = spelled
        self._buckets = min((64 if spelled else 8) * sum(map(len, texts)), _MOST_WEIGHTS // classes) | 1
        batches = equal_length_batches(map(len, texts), 20_000)
        pieces = [torch.from_numpy(np.array([texts[at] for at in batch])) for batch in batches]
        self.register_buffer("rarity", torch.ones(PIECE_BUCKETS + self._buckets))
        self.rarity[0] = 0
        counts = np.bincount(self._matrix(batches, pieces).indices, minlength=len(self.rarity))
        self.rarity[:] = torch.from_numpy((counts > 0) * (1 + np.log(len(texts) / np.maximum(counts, 1))))
        svm = LinearSVC(C=0.5, tol=1e-2, random_state=0).fit(self._matrix(batches, pieces), targets)
        weights, bias = (torch.tensor(part).float() for part in (svm.coef_, svm.intercept_))
        if classes == 2:
            weights, bias = torch.cat([-weights, weights]), torch.cat([-bias, bias])
        self.register_buffer("weights", weights.T.contiguous())
        self.register_buffer("bias", bias)

    def forward(self, pieces: Tensor) -> Tensor:
        ids, values = self._features(pieces)
        return (nn.functional.embedding(ids, self.weights) * values.unsqueeze(-1)).sum(1) + self.bias

    def _features(self, pieces: Tensor) -> tuple[Tensor, Tensor]:
        words = pieces[..., 0] * PIECE_BUCKETS + pieces[..., 1]
        edge = torch.ones_like(words[:, :1])
        grams = [torch.cat([words, edge], 1)]
        for _ in range(2):
            grams.append((torch.cat([edge, grams[-1][:, :-1]], 1) * _MIX + grams[0]) % _PRIME)
        ids = [PIECE_BUCKETS + torch.cat(grams, 1) % self._buckets, pieces[..., OWN_PIECES:].flatten(1)]
        shares = (1.0, _PIECE_SHARE)
        if self._spelled:
            triples = pieces[..., OWN_PIECES + 1 :]
            # Two triples that overlap make a run of four or five letters.
            runs = [
                (triples[..., :-gap] * _MIX + triples[..., gap:] + gap * PIECE_BUCKETS, triples[..., gap:])
                for gap in (1, 2)
            ]
            hashed = [(PIECE_BUCKETS + run % self._buckets) * (last > 0) for run, last in runs]
            ids[1], shares = torch.cat([ids[1], *(run.flatten(1) for run in hashed)], 1), (_WORD_SHARE, 1.0)
        values = [nn.functional.normalize(self.rarity[group], dim=1, eps=1e-6) for group in ids]
        return torch.cat(ids, 1), torch.cat([group * share for group, share in zip(values, shares, strict=True)], 1)

    def _matrix(self, batches: Sequence[list[int]], pieces: Sequence[Tensor]) -> csr_array:
        entries = []
        for batch, (ids, values) in zip(batches, map(self._features, pieces), strict=True):
            rows = torch.tensor(batch)[:, None].expand_as(ids)
            entries.append([part[values > 0].numpy() for part in (values, rows.int(), ids.int())])
        weights, texts, columns = map(np.concatenate, zip(*entries, strict=True))
        return csr_array((weights, (texts, columns)), shape=(sum(map(len, batches)), len(self.rarity)))


class WideAndDeep(Network):
    """Adds the n-grams' margins, times `share`, to a classifier's log probabilities.

    The halves learn apart: trained together, the n-grams would explain the training data and starve the network.
    """

    def __init__(self, deep: Network, wide: NGrams, share: float) -> None:
        super().__init__()
        self.deep, self.wide, self._share = deep, wide, share

    def forward(self, *inputs: Tensor) -> tuple[Tensor]:
        deep = self.deep(*inputs)[0].clamp(min=1e-9).log()
        return ((deep + self._share * self.wide(inputs[2])).softmax(-1),)
