"""RoFormer-PointerNet on texts with entities that may nest."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from components.models.card import Card
from components.models.pointers import pointed_spans
from components.models.tags import tagged_spans
from components.question import Span
from training import checks
from training.backbones import Decode
from training.continuing import REHEARSAL_SEED, continuing_recipe, load_weights, rehearsed
from training.labelled import Tagged, entities_of
from training.loop import Curve, Recipe
from training.metrics import Evaluation, score_spans
from training.networks.base import Network
from training.networks.bilstm_crf import BEBiLSTMCRF
from training.networks.pointer import PointerNet, targets_of
from training.samples import Labelled
from training.spans.examples import span_examples
from training.splits import Splits
from training.tasks.tagging import Found, TaggingTask
from training.tasks.text import purpose_of

_SHIFTS = np.arange(-1.0, 1.6, 0.25)
_CRF, _UNROTATED = "BE-BiLSTM-CRF", "without rotary positions"


class SpansTask(TaggingTask):
    def train(self, data: Splits[Tagged], card: Card, folder: Path) -> Curve:
        source = self.source(card.kind)
        if source and set(self._types) <= set(Card.read(source).labels["types"]):
            return self._continued(source, data, card, folder)
        self.encode(data)
        network, curve = self._fit_anew("PointerNet", data)
        self.backbone.export(
            network, replace(card, labels={"types": self._types}, purpose=purpose_of(self._types)), folder
        )
        return curve

    def evaluate(self, folder: Path, rows: Sequence[Tagged]) -> Evaluation:
        texts = self.tokens(row.text for row in rows)
        return self.scored(rows, texts, self.served(folder, texts, partial(pointed_spans, _types_of(folder))))

    def baselines(self, data: Splits[Tagged]) -> dict[str, float]:
        network, _ = self.fit_crf(_CRF, BEBiLSTMCRF, self.backbone, self._samples, data)
        return {_CRF: self._tested(_CRF, network, partial(tagged_spans, self._tags), data)}

    def ablations(self, data: Splits[Tagged]) -> dict[str, float]:
        if not self.run.options.ablations:
            return {}
        network, _ = self._fit_anew(_UNROTATED, data, rotary=False)
        return {_UNROTATED: self._tested(_UNROTATED, network, partial(pointed_spans, self._types), data)}

    def in_use(self, kind: str) -> Path:
        return Path(self.run.home.spans())

    def harm(self, folder: Path) -> str | None:
        texts, spans = span_examples(self.run.home.lexicon, checks.CHECKED, checks.CHECK_SEED)

        def score(model: Path) -> Evaluation:
            found = self.served(model, texts, partial(pointed_spans, _types_of(model)))
            rows = [Tagged("", entities_of(true, text.words)) for text, true in zip(texts, spans, strict=True)]
            return score_spans(rows, [entities_of(given, text.words) for text, given in zip(texts, found, strict=True)])

        return checks.fall("entities", score(self.in_use("spans")), score(folder))

    def _fit_anew(self, name: str, data: Splits[Tagged], rotary: bool = True) -> tuple[Network, Curve]:
        self.run.seed()
        head, count = PointerNet(self.backbone.state_size, len(self._types), rotary=rotary), len(self._windows)
        spans, recipe = [window.spans for window in self._windows], self.recipe(self.backbone, count)
        network, curve = self._fit(name, head, self._types, self._samples[:count], spans, recipe, data)
        scores = self.backbone.predict(network, self._samples[count:], lambda outputs: outputs[0])

        def held_back(shift: float) -> float:
            found = [pointed_spans(self._types, [text[None] + shift])[0] for text in scores]
            return self.scored(data.dev, self._dev, found).score

        head.shift.fill_(max(sorted(_SHIFTS, key=abs), key=held_back))
        return network, curve

    def _continued(self, source: Path, data: Splits[Tagged], card: Card, folder: Path) -> Curve:
        """The model keeps its spans of the types that the data does not mark."""
        self.stand_on(source)
        self.encode(data)
        old, types, count = Card.read(source), _types_of(source), len(self._windows)
        spans: list[Sequence[Span]] = [
            window.spans + [span for span in found if span.type not in self._types]
            for window, found in zip(
                self._windows, self.served(source, self._texts[:count], partial(pointed_spans, types)), strict=True
            )
        ]
        texts, known = span_examples(self.run.home.lexicon, rehearsed(count), REHEARSAL_SEED)
        samples, recipe = (
            [*self._samples[:count], *self.backbone.samples(texts)],
            continuing_recipe(self.backbone, "spans"),
        )
        load_weights(head := PointerNet(self.backbone.state_size, len(types)), source)
        network, curve = self._fit("PointerNet", head, types, samples, [*spans, *known], recipe, data)
        card = replace(card, labels=old.labels, settings=card.settings | {"started_from": old.version})
        self.backbone.export(network, card, folder)
        return curve

    def _fit(
        self,
        name: str,
        head: PointerNet,
        types: Sequence[str],
        samples: Sequence[Any],
        spans: Found,
        recipe: Recipe,
        data: Splits[Tagged],
    ) -> tuple[Network, Curve]:
        network, dev = self.backbone.under(head), self._samples[len(self._windows) :]

        def score() -> float:
            found = self.backbone.predict(network, dev, partial(pointed_spans, types))
            return self.scored(data.dev, self._dev, found).score

        batches = Labelled(samples, targets_of(spans, types), self.backbone.stack)
        return network, self.run.fit(name, network, batches, recipe, score)

    def _tested(self, name: str, network: Network, decode: Decode[tuple[Span, ...]], data: Splits[Tagged]) -> float:
        texts = self.tokens(row.text for row in data.test)
        result = self.scored(data.test, texts, self.backbone.predict(network, self.backbone.samples(texts), decode))
        self.others[name] = result.others
        return result.score


def _types_of(folder: Path) -> list[str]:
    return Card.read(folder).labels["types"]
