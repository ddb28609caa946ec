"""A home's models: training them, and choosing which of them serve."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass, fields, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from components.errors import ModelError, NotFoundError
from components.lexicon import Lexicon
from components.matching import calibration_for
from components.models.card import Card
from components.pipelines import Models
from components.question import Question
from indexing.database import Database
from indexing.store import Store
from qa_system.comparing import Reader, Reading
from qa_system.settings import Settings
from training.archive_rows import read_archive
from training.options import TrainOptions
from training.registry import default_model, default_models
from training.store import Change, Registry, active_after
from training.tasks import task_for

if TYPE_CHECKING:
    from training.run import Home

DEFAULTS = "defaults"
_ANSWERING = (*(field.name for field in fields(Models)), "spans")


class Serving(NamedTuple):
    """The models that answer, and the threshold that was calibrated for just this set, if one was."""

    models: Models
    threshold: float | None

    @property
    def versions(self) -> str:
        return " ".join(Card.read(Path(folder)).version for folder in astuple(self.models) if folder)


@dataclass(frozen=True)
class Trained:
    """What a run made. `registered` says whether it is active now."""

    card: Card
    folder: Path
    registered: bool
    versions: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        scores = {name: value for name, value in self.card.scores.items() if name not in ("curve", "passed")}
        facts = {"model": self.card.kind, "version": self.card.version, "versions": self.versions}
        places = {"folder": str(self.folder), "report": str(self.folder / "report.html")}
        use = {"registered": self.registered, "answering": self.registered and not self.card.purpose}
        return facts | scores | use | {"data": self.card.data} | places


class HomeModels:
    """`qa.models`. `prepare` builds the index for a set of models, so that it is ready before they serve.

    >>> trained = qa.models.train("router", "our-labels.csv")
    >>> BERNNRouter(trained.folder).run([Question("aphids on mustard")])
    """

    def __init__(
        self, home: Path, settings: Settings, database: Database, prepare: Callable[[Serving], object]
    ) -> None:
        self._folder, self.registry = home, Registry(home)
        self._settings, self._database, self._prepare = settings, database, prepare
        self._defaults = cache(lambda: default_models(settings.encoder, settings.cache))
        self._default_spans = cache(lambda: default_model("spans", settings.encoder, settings.cache))

    def active(self, kind: str) -> Path | None:
        """The folder of the trained model of this kind that the product uses now; None for the default, or none."""
        return self.registry.active(kind)

    def serving(self, history: list[Change] | None = None) -> Serving:
        """Each field of `Models` takes the active model of that kind, or else its default."""
        return self._serving(self.registry.history() if history is None else history, self._settings.extractor)

    def spans(self, history: list[Change] | None = None) -> str:
        """The folder of the pointer network: the active one, or else the default, which the first call fits."""
        version = active_after(self.registry.history() if history is None else history).get("spans")
        return str(self.registry.path(version)) if version else self._default_spans()

    def _serving(self, history: list[Change], extractor: str) -> Serving:
        active = active_after(history)
        kinds = [field.name for field in fields(Models)]
        own = {kind: str(self.registry.path(active[kind])) for kind in kinds if kind in active}
        models = Models(**{kind: own.get(kind) or getattr(self._defaults(), kind) for kind in kinds})
        if extractor == "pointer":
            return Serving(replace(models, extractor=self.spans(history)), None)
        fitted = Card.read(Path(models.router)).settings.get("calibration", {})
        holds = fitted and all(active.get(kind) == version for kind, version in fitted["models"].items())
        return Serving(models, fitted["threshold"] if holds else None)

    def open_store(self, serving: Serving, apart: Path | None = None) -> Store:
        """The home's store for a set of models, or one in a folder `apart` that shares nothing with it."""
        settings = self._settings
        lexicon_file = str(settings.lexicon) if settings.lexicon else None
        url, qdrant = (None, None) if apart else (settings.database_url, settings.qdrant)
        return Store(str(apart or self._folder), serving.versions, url, lexicon_file, settings.countries, qdrant)

    def train(self, kind: str, data: str | Path | None = None, options: TrainOptions | None = None) -> Trained:
        """Train on labelled data, and activate the result if it does no worse than the model that it would replace."""
        from training.trainer import train_model

        return self._settle([train_model(kind, Path(data) if data else None, self.home(), options or TrainOptions())])

    def adapt(self, options: TrainOptions | None = None) -> Trained:
        """Adapt the embedder, extractor and router to the archive. They pass or fail together; this is the router."""
        from training.adapting import adapt

        rows = read_archive(self._database)
        threshold = self.serving().threshold if self.registry.history() else None
        return self._settle(adapt(rows, self.home(), options or TrainOptions(), threshold))

    def versions(self) -> list[tuple[Card, bool]]:
        """Each version's card, oldest first, and whether it is active."""
        active = active_after(self.registry.history()).values()
        return [(card, card.version in active) for card in self.registry.cards()]

    def activate(self, *versions: str) -> None:
        """Activate versions together, whatever their scores. "defaults" returns answering to the default models."""
        change: dict[str, str | None] = {}
        for version in versions:
            if version == DEFAULTS:
                change |= dict.fromkeys(_ANSWERING)
            else:
                change[Card.read(self.registry.path(version)).slot] = version
        with self._changing() as history:
            if active_after([*history, change]) != active_after(history):
                history.append(change)

    def rollback(self, kind: str | None = None) -> Change:
        """Undo the last activation, or the last of one kind. Returns what each slot holds now."""
        with self._changing() as history:
            undone = [(at, slot) for at, change in enumerate(history) for slot in change]
            undone = [(at, slot) for at, slot in undone if kind in (None, slot.split("/")[0])]
            if not undone:
                raise NotFoundError(f"No {kind or 'model'} has been activated, so there is nothing to roll back.")
            last = undone[-1][0]
            slots = [slot for at, slot in undone if at == last]
            rest = {slot: version for slot, version in history[last].items() if slot not in slots}
            history[last : last + 1] = [rest] if rest else []
        return {slot: active_after(history).get(slot) for slot in slots}

    def add(self, folder: str | Path) -> Card:
        """Copy in a model that was trained elsewhere, and check that it runs here. It is not active yet."""
        with self.registry.copy_of(Path(folder)) as draft:
            card = Card.read(draft)
            try:
                task_for(card.kind).check(draft)
            except Exception as error:  # a damaged model can fail in any library that reads it
                cause = str(error).replace(str(draft), str(folder)).split(". ")[0][:200]
                raise ModelError(f"{folder} does not run here ({cause}). Copy the whole folder again.") from error
            self.registry.keep(draft)
        return card

    def _settle(self, cards: Sequence[Card]) -> Trained:
        card, versions = cards[-1], tuple(card.version for card in cards)
        if card.scores["passed"]:
            self.activate(*versions)
        return Trained(card, self.registry.path(card.version), card.scores["passed"], versions)

    @contextmanager
    def _changing(self) -> Iterator[list[Change]]:
        with self.registry.changing() as history:
            before = active_after(history)
            yield history
            after = active_after(history)
            if any(before.get(kind) != after.get(kind) for kind in _ANSWERING):
                self._prepare(self.serving(history))

    def home(self) -> "Home":
        """What a training run needs of this home."""
        from training.run import Home

        def store(folder: Path | None) -> Store:
            return self.open_store(self.serving(), folder)

        lexicon = Lexicon.load(self._settings.lexicon)

        def read(models: Models, questions: Sequence[Question]) -> list[Reading]:
            return Reader(models, calibration_for()).read(questions, lexicon)

        def serving() -> Models:
            return self._serving(self.registry.history(), "crf").models

        return Home(self.registry, lexicon, self._settings.encoder, serving, store, self._defaults, read, self.spans)
