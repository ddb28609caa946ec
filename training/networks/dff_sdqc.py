"""The animal-health classifier's network."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from components.health import class_of
from training.networks.base import Inputs, Network, WordFusion

_WIDTHS, _FILTERS, _TOP_K = (2, 3, 4), 64, 2
_SMOOTHING, _CLASS_LOSS = 0.05, 0.5


class QuestionAttention(nn.Module):
    """Weighs each word by its relevance to the question word, through a diagonal matrix.

    A call note often has no question word, and a learned vector then stands in.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.diagonal = nn.Parameter(torch.full((size,), 1 / size))
        self.unspoken = nn.Parameter(torch.zeros(size))

    def forward(self, words: Tensor, marks: Tensor) -> Tensor:
        count = marks.sum(1, keepdim=True)
        asking = ((words * marks).sum(1, keepdim=True) + (count == 0) * self.unspoken) / count.clamp(min=1)
        return _reweighted(words, (words * self.diagonal * asking).sum(-1, keepdim=True), 1)


class PooledConvolution(nn.Module):
    """One width of the CNN, with attention pooling and then top-k pooling."""

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.convolution = nn.Conv1d(size, _FILTERS, width, padding=width - 1)
        self.attention = nn.Sequential(nn.Conv1d(_FILTERS, _FILTERS, 1), nn.Tanh(), nn.Conv1d(_FILTERS, 1, 1))

    def forward(self, words: Tensor) -> Tensor:
        features = self.convolution(words.transpose(1, 2)).relu()
        return _reweighted(features, self.attention(features), 2).topk(_TOP_K, 2).values.flatten(1)


def _reweighted(values: Tensor, scores: Tensor, axis: int) -> Tensor:
    """The weights are scaled so that the largest is 1, or a long question's features would fade."""
    return values * (scores - scores.amax(axis, keepdim=True)).exp()


class DFFSDQC(Network):
    """A BiLSTM beside question-word attention and a CNN ("Dual-channel feature fusion network for sheep diseases...").

    Departures from the paper: a subclass's score adds that of its class, and the loss counts both levels, so rare
    subclasses learn from their siblings; and the words are fused with their pieces and hints, as in every head here.
    The hints' last column marks the question words.
    """

    class_weights: Tensor
    members: Tensor

    def __init__(
        self,
        state_size: int,
        class_weights: Tensor,
        labels: Sequence[str],
        attention: bool = True,
        lstm: bool = True,
        size: int = 128,
    ) -> None:
        super().__init__()
        classes = sorted(set(map(class_of, labels)))
        self.register_buffer("members", torch.tensor([[class_of(a) == b for a in labels] for b in classes]).float())
        self.register_buffer("class_weights", class_weights)
        self.fusion = WordFusion(state_size, size)
        self.lstm = nn.LSTM(size, size, batch_first=True, bidirectional=True) if lstm else None
        self.attention = QuestionAttention(size) if attention else None
        self.convolutions = nn.ModuleList(PooledConvolution(size, width) for width in _WIDTHS)
        self.dropout = nn.Dropout(0.3)
        joined = len(_WIDTHS) * _FILTERS * _TOP_K + 4 * size * lstm
        self.classes, self.subclasses = nn.Linear(joined, len(classes)), nn.Linear(joined, len(labels))

    def logits(self, inputs: Inputs) -> Tensor:
        words = self.fusion(inputs._replace(hints=inputs.hints[..., :-1]))
        attended = self.attention(words, inputs.hints[..., -1:].to(words.dtype)) if self.attention else words
        channels = [convolution(attended) for convolution in self.convolutions]
        if self.lstm:
            states = self.lstm(words)[0]
            channels += [states.amax(1), states.mean(1)]
        joined = self.dropout(torch.cat(channels, -1))
        logits: Tensor = self.subclasses(joined) + self.classes(joined) @ self.members
        return logits

    def forward(self, *inputs: Tensor) -> tuple[Tensor]:
        return (self.logits(Inputs(*inputs)).softmax(-1),)

    def loss(self, inputs: Inputs, targets: Tensor) -> Tensor:
        logits = self.logits(inputs).float()
        siblings = self.members[self.members[:, targets].argmax(0)]
        of_class = -(logits.softmax(-1) * siblings).sum(-1).clamp(min=1e-9).log().mean()
        of_subclass = nn.functional.cross_entropy(logits, targets, self.class_weights, label_smoothing=_SMOOTHING)
        return of_subclass + _CLASS_LOSS * of_class
