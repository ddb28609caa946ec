"""What the tasks share that find entities."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from components.errors import InputError
from components.models.tags import outermost, tag_set, tagged_spans, to_tags
from components.question import Span, Tokens
from training.backbones import Backbone
from training.labelled import Tagged, entities_of, read_tagged, word_spans
from training.loop import Curve, Recipe
from training.metrics import Evaluation, score_spans
from training.networks.base import Network
from training.networks.bilstm_crf import BEBiLSTMCRF
from training.samples import Labelled
from training.splits import Splits, read_splits
from training.tasks.answering import AnsweringTask

_WINDOW = 64
"""Long texts are learned from in windows of this many words, which also fills batches of equal length."""
Found = Sequence[Sequence[Span]]


class Window(NamedTuple):
    """`path` holds the tags of the outermost spans, and `spans` every span that lies wholly inside."""

    text: Tokens
    path: list[int]
    spans: list[Span]


class TaggingTask(AnsweringTask[Tagged]):
    metric = "F1"
    extras: ClassVar[dict[str, Any]] = {"answering": True}
    recipes = (
        Recipe(epochs=8, batch_size=16, learning_rate=3e-3, patience=4),
        Recipe(epochs=4, batch_size=16, learning_rate=3e-3, encoder_rate=5e-5, weight_decay=0.01),
    )

    def read(self, path: Path) -> Splits[Tagged]:
        data = read_splits(path, read_tagged, self.run.options.held_back)
        if not any(row.entities for row in data.train):
            raise InputError(f"{data.train[0].where} and every other row to learn from have no entity. Mark some.")
        self._types = sorted({entity.type for row in data.train for entity in row.entities})
        self._tags = tag_set(self._types)
        return data

    def floor(self, data: Splits[Tagged]) -> float:
        return 0.0

    def encode(self, data: Splits[Tagged]) -> None:
        """Make the samples: those of the training rows' windows, then those of the held-back rows."""
        self._windows = [window for row in data.train for window in self._cut(row)]
        self._dev = self.tokens(row.text for row in data.dev)
        self._texts = [window.text for window in self._windows] + self._dev
        self._samples = self.backbone.samples(self._texts)

    def scored(self, rows: Sequence[Tagged], texts: Sequence[Tokens], found: Found) -> Evaluation:
        """Only the types that the training data marks are counted."""
        kept = ([span for span in spans if span.type in self._types] for spans in found)
        return score_spans(rows, [entities_of(spans, text.words) for spans, text in zip(kept, texts, strict=True)])

    def fit_crf(
        self, name: str, head: type[BEBiLSTMCRF], backbone: Backbone, samples: Sequence[Any], data: Splits[Tagged]
    ) -> tuple[Network, Curve]:
        self.run.seed()
        network, count = backbone.under(head(backbone.state_size, self._tags)), len(self._windows)

        def score() -> float:
            found = backbone.predict(network, samples[count:], partial(tagged_spans, self._tags))
            return self.scored(data.dev, self._dev, found).score

        batches = Labelled(samples[:count], [window.path for window in self._windows], backbone.stack)
        return network, self.run.fit(name, network, batches, self.recipe(backbone, count), score)

    def _cut(self, row: Tagged) -> Iterator[Window]:
        """The last window overlaps the one before it, so that all have one length."""
        [text] = self.tokens([row.text])
        length, spans = len(text.words), word_spans(row.entities, text.words)
        path = [self._tags.index(tag) for tag in to_tags(outermost(spans), length)]
        for start in range(0, length, _WINDOW):
            cut = slice(first := max(0, min(start, length - _WINDOW)), start + _WINDOW)
            whole = [Span(a - first, b - first, type_) for a, b, type_ in spans if first <= a and b < cut.stop]
            yield Window(
                text._replace(words=text.words[cut], pieces=text.pieces[cut], hints=text.hints[cut]), path[cut], whole
            )
