"""DFF-SDQC on labelled questions."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor

from components.health import subclasses, with_question_words
from components.health_classifier import DFFSDQCClassifier
from components.models.card import Card
from components.question import Question, Tokens
from components.router import OWN_LABELS
from training import checks
from training.continuing import REHEARSAL_SEED, continuing_recipe, load_weights, rehearsed
from training.health.examples import health_examples
from training.labelled import Text
from training.loop import Curve, Recipe
from training.networks.base import Network
from training.networks.dff_sdqc import DFFSDQC
from training.samples import Labelled
from training.splits import Splits
from training.tasks.answering import AnsweringTask
from training.tasks.classifier import ClassifierTask, MakeHead


class HealthTask(AnsweringTask[Text], ClassifierTask):
    name = "DFF-SDQC"
    extras: ClassVar[dict[str, Any]] = {
        "answering": True,
        "ngrams": True,
        "class_weight": 0.0,
        "mlm_epochs": 0,
        "synonyms": 0.3,
    }
    recipes = (
        Recipe(epochs=10, batch_size=32, learning_rate=2e-3, patience=4),
        Recipe(epochs=4, batch_size=32, learning_rate=1e-3, encoder_rate=5e-5, weight_decay=0.01),
    )

    def tokens(self, texts: Iterable[str]) -> list[Tokens]:
        return list(map(with_question_words, super().tokens(texts)))

    def head(self, state_size: int, class_weights: Tensor, attention: bool = True, lstm: bool = True) -> Network:
        return DFFSDQC(state_size, class_weights, self._labels, attention, lstm)

    def parts_left_out(self) -> dict[str, tuple[MakeHead, bool]]:
        return {
            "without question-word attention": (partial(self.head, attention=False), True),
            "without the BiLSTM": (partial(self.head, lstm=False), True),
            "without the encoder": (self.head, False),
        }

    def train(self, data: Splits[Text], card: Card, folder: Path) -> Curve:
        source = self.source(card.kind)
        if not (source and {row.label for row in data.train} <= subclasses().keys()):
            return super().train(data, card, folder)
        self.stand_on(source)
        backbone, old = self.backbone, Card.read(source)
        self._labels = old.labels[OWN_LABELS]
        rows = [*data.train, *health_examples(self.run.home.lexicon, rehearsed(len(data.train)), REHEARSAL_SEED)[0]]
        samples = backbone.samples(self.tokens(row.text for row in (*rows, *data.dev)))
        load_weights(head := self.head(backbone.state_size, torch.ones(len(self._labels))), source)
        network = backbone.under(head)
        batches = Labelled(samples[: len(rows)], [self._labels.index(row.label) for row in rows], backbone.stack)
        score = partial(self._accuracy, backbone, network, samples[len(rows) :], data.dev)
        curve = self.run.fit(self.name, network, batches, continuing_recipe(backbone, card.kind), score)
        card = replace(card, labels=old.labels, settings=card.settings | {"started_from": old.version})
        backbone.export(network, card, folder, self.tokens)
        return curve

    def harm(self, folder: Path) -> str | None:
        rows, _ = health_examples(self.run.home.lexicon, checks.CHECKED, checks.CHECK_SEED)
        return checks.fall("subclasses", self.evaluate(self.in_use("health"), rows), self.evaluate(folder, rows))

    @classmethod
    def check(cls, folder: Path) -> None:
        DFFSDQCClassifier(str(folder)).run([Question("signs of sheep pox")])
