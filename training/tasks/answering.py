"""The tasks of the models that answer. Data that speaks of their own labels goes on training them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from components.models.card import Card
from components.question import Question
from training.backbones import Frozen, Tunable
from training.checks import GeneralCheck
from training.continuing import Continuation, rehearsal
from training.folders import TRANSFORMER_FOLDER, encoder_of
from training.generator import Example
from training.loop import Curve
from training.networks.base import Network
from training.splits import Row
from training.tasks.text import TextTask
from training.weak import example_of

_EPOCHS = 4


class AnsweringTask(TextTask[Row]):
    has_default = True

    def source(self, kind: str) -> Path | None:
        """The model that answers now, unless the options rule out going on from it."""
        options = self.run.options
        if options.encoder or options.layers or options.ablations or not self.run.extras["answering"]:
            return None
        return self.in_use(kind)

    def stand_on(self, source: Path) -> None:
        """Take that model's encoder as the backbone."""
        tuned = source / TRANSFORMER_FOLDER
        if self.run.options.finetune:
            self.backbone = Tunable(self.run, str(tuned) if tuned.exists() else self.run.home.encoder, None)
        else:
            self.backbone = Frozen(self.run, encoder_of(source))

    def as_read(self, texts: Sequence[str]) -> list[Example]:
        """Examples with the labels that the models give now, for the outputs that the data does not label."""
        home = self.run.home
        readings = home.read(home.serving(), [Question(text) for text in texts])
        return [example_of(question) for question, *_ in readings]

    def go_on(
        self, source: Path, examples: Sequence[Example], score: Callable[[Network], float], card: Card, folder: Path
    ) -> Curve:
        model = Continuation(source, self.backbone)
        mixed = [*examples, *rehearsal(self.run.home, len(examples))]
        samples: Sequence[Any] = self.backbone.samples([example.tokens for example in mixed])
        curve = model.fit(mixed, samples, lambda: score(model.network), _EPOCHS)
        model.export(card, folder)
        return curve

    def harm(self, folder: Path) -> str | None:
        serving = self.run.home.serving()
        return GeneralCheck(self.run.home, serving).harm(replace(serving, **{Card.read(folder).kind: str(folder)}))
