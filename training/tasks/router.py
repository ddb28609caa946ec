"""BERNN on labelled texts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from torch import Tensor

from components.models.card import Card
from training.generator import Example
from training.labelled import Text
from training.loop import Curve, Recipe
from training.networks.base import Network
from training.networks.variants import EncoderClassifier, WeightedBERNN
from training.splits import Splits
from training.tasks.answering import AnsweringTask
from training.tasks.classifier import ClassifierTask, MakeHead, scored


class RouterTask(AnsweringTask[Text], ClassifierTask):
    name = "BERNN"
    extras: ClassVar[dict[str, Any]] = {
        "answering": True,
        "ngrams": True,
        "class_weight": 0.5,
        "mlm_epochs": 1,
        "synonyms": 0.0,
    }
    recipes = (
        Recipe(epochs=5, learning_rate=2e-3, patience=2),
        Recipe(epochs=3, learning_rate=1e-3, encoder_rate=5e-5, weight_decay=0.01, patience=2),
    )
    tuned_layers = 6

    def head(self, state_size: int, class_weights: Tensor) -> Network:
        return WeightedBERNN(state_size, class_weights)

    def parts_left_out(self) -> dict[str, tuple[MakeHead, bool]]:
        return {"encoder alone": (EncoderClassifier, True), "BiLSTM alone": (WeightedBERNN, False)}

    def train(self, data: Splits[Text], card: Card, folder: Path) -> Curve:
        source = self.source(card.kind)
        if source and (output := _output_for(data.train, Card.read(source))):
            return self._continued(source, output, data, card, folder)
        return super().train(data, card, folder)

    def _continued(self, source: Path, output: str, data: Splits[Text], card: Card, folder: Path) -> Curve:
        self.stand_on(source)
        self._output, labels = output, Card.read(source).labels
        at, dev = list(labels).index(output), self.backbone.samples(self.tokens(row.text for row in data.dev))

        def score(network: Network) -> float:
            chances = self.backbone.predict(network, dev, lambda outputs: outputs[at])
            return scored(data.dev, chances, labels[output]).score

        read = zip(self.as_read([row.text for row in data.train]), data.train, strict=True)
        given: list[tuple[Example, dict[str, Any]]] = [(example, {output: row.label}) for example, row in read]
        return self.go_on(source, [replace(example, **label) for example, label in given], score, card, folder)


def _output_for(rows: Sequence[Text], card: Card) -> str | None:
    """The output of an answering router that has every label of these rows."""
    labels = {row.label for row in rows}
    return next((name for name in ("category", "aspect") if labels <= set(card.labels[name])), None)
