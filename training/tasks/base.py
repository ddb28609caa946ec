"""What a kind of model adds to the shared training: its data, its network and its measure."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic

from components.errors import InputError
from components.models.card import Card
from components.models.head import Head
from components.question import Question
from training.loop import Curve
from training.metrics import Evaluation
from training.run import Run
from training.splits import Row, Splits


class Task(ABC, Generic[Row]):
    """One object serves one run, so it may keep what `train` made for `baselines` and `ablations`.

    `metric` names the score. `extras` holds the defaults of the settings that `--set NAME=VALUE` changes.
    """

    metric: ClassVar[str]
    extras: ClassVar[Mapping[str, Any]] = {}
    has_default: ClassVar[bool] = False

    def __init__(self, run: Run) -> None:
        self.run = run
        self.others: dict[str, dict[str, float]] = {}
        """The further figures of each baseline and ablation. With these, the scores gain a "table"."""

    @abstractmethod
    def read(self, path: Path) -> Splits[Row]:
        """Read, check and split the data, before any augmentation."""

    def read_archive(self) -> Splits[Row]:
        """The same from the home's archive, for a kind that needs no labels."""
        raise InputError("This model learns from labelled data. Name the file or folder with --data.")

    @abstractmethod
    def train(self, data: Splits[Row], card: Card, folder: Path) -> Curve:
        """Fit with `run.fit`, without `data.test`. Write the model to `folder`, with `card` and what you add to it."""

    @abstractmethod
    def evaluate(self, folder: Path, rows: Sequence[Row]) -> Evaluation:
        """Score a model's folder as it is served. It may be an older model, or a default one."""

    @abstractmethod
    def floor(self, data: Splits[Row]) -> float:
        """The score on `data.dev` that a first model must clearly beat: that of chance, or of the fallback in use."""

    def baselines(self, data: Splits[Row]) -> dict[str, float]:
        """Other methods' scores on `data.test`."""
        return {}

    def ablations(self, data: Splits[Row]) -> dict[str, float]:
        """Scores on `data.test` with a part left out. Those that take long should wait for `options.ablations`."""
        return {}

    def rival(self, card: Card) -> Path | None:
        """The model that a candidate would replace. A kind with a default model falls back on that."""
        active = self.run.home.registry.active(card.slot)
        if active or card.purpose or not self.has_default:
            return active
        return self.in_use(card.kind)

    def in_use(self, kind: str) -> Path:
        """For a kind with a default: the active model, or else that default."""
        return Path(getattr(self.run.home.serving(), kind))

    def harm(self, folder: Path) -> str | None:
        """What answering would lose by this model, beyond what its own data can show."""
        return None

    @classmethod
    def check(cls, folder: Path) -> None:
        """Raise an AgriqaError unless a folder from elsewhere runs here. A kind with no text head overrides this."""
        Head(folder, Card.read(folder).kind).run([Question("aphids in mustard")], lambda outputs: outputs[0])
