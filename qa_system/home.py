"""An open home: its archive, and an engine that follows the archive and the active models."""

import logging
import threading
import time
from contextlib import closing
from types import TracebackType
from typing import NamedTuple, Self

from haystack import Pipeline

from components.errors import AgriqaError, StorageError
from components.lexicon import Lexicon
from components.matching import calibration_for
from components.pipelines import Models
from components.safety import AnswerScreen
from indexing.archive import Archive
from indexing.importer import offer_starter
from indexing.indexer import Indexer
from indexing.store import Store, open_database
from qa_system.comparing import Reader
from qa_system.models import HomeModels, Serving
from qa_system.pipeline import query_pipeline
from qa_system.settings import Settings

_RETRY_SECONDS = 1
_REFRESH_SECONDS = 0.25
_RETIRING_SECONDS = 60
_SMALL_CHANGE, _WRITER_SECONDS = 200, 10
logger = logging.getLogger("agriqa")


class Engine(NamedTuple):
    """One set of models with all that is derived from it. An ask uses one engine throughout."""

    models: Models
    store: Store
    indexer: Indexer
    pipeline: Pipeline
    reader: Reader


class OpenHome:
    """The part of `QASystem` that loads, refreshes, swaps and closes."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.home = self.settings.home.expanduser().resolve()
        try:
            self.home.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(
                f"Cannot use {self.home} as the home: {error.strerror}. Name another with --home."
            ) from error
        self.archive = Archive(open_database(self.home, self.settings.database_url))
        self.models = HomeModels(self.home, self.settings, self.archive.database, self._prepare)
        self._engine: Engine | None = None
        self._activated: object = None
        self._retired: list[tuple[float, Store]] = []
        self._loading = threading.Lock()
        self._refreshing = threading.RLock()
        self._refreshed: float | None = None
        self._written = 0, 0.0
        self._closed = threading.Event()
        self._follower: threading.Thread | None = None

    @property
    def engine(self) -> Engine:
        with self._loading:
            if self._engine is None:
                # A bad setting must not wait for the default models to be fitted.
                AnswerScreen(Lexicon.load(self.settings.lexicon), self.settings.countries)
                self._activated = self.models.registry.stamp()
                self._engine = self._load(self.models.serving())
            return self._engine

    def ready(self) -> Engine:
        """The engine, no more than a moment behind the archive."""
        engine = self.engine
        if self._refreshed is None:
            offer_starter(self.archive)
            self.refresh(wait=engine.store.follow().serial == 0)
        elif self._follower is None and time.monotonic() - self._refreshed > _REFRESH_SECONDS:
            self.refresh(wait=False)
        return self.engine

    def refresh(self, wait: bool = True) -> None:
        """Take in what was written to the archive, and any newly active models, by this process or another.

        After `follow`, models change in the background alone, so that no write waits for them.
        """
        if self._refreshing.acquire(blocking=wait or self._refreshed is None):
            try:
                self.engine.indexer.catch_up(wait)
                if self._follower is None:
                    self._follow_models()
                self._refreshed = time.monotonic()
            finally:
                self._refreshing.release()

    def follow(self) -> None:
        """Get ready, then refresh in the background, so that no ask waits for it. A server calls this."""
        self.ready()
        if self._follower is None:
            if self.settings.database_url and self.engine.store.catalogue.others_served():
                logger.warning("This archive was just served with other models. Replicas should share one set.")
            self._follower = threading.Thread(target=self._keep_refreshing, name="agriqa-follower", daemon=True)
            self._follower.start()

    def close(self) -> None:
        self._closed.set()
        if self._follower:
            self._follower.join()
        if self._engine:
            self._engine.store.close()
        for _, store in self._retired:
            store.close()
        self.archive.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def _before_activating(self, engine: Engine) -> None:
        """Called in the process that activates models, to do there what each server would otherwise have to."""

    def _before_serving(self, engine: Engine) -> None:
        """Called with a new engine while the old one still answers."""

    def _follow_models(self) -> None:
        """Build the new engine beside the old, which answers until then, and is closed once its asks have ended."""
        while self._retired and time.monotonic() - self._retired[0][0] > _RETIRING_SECONDS:
            self._retired.pop(0)[1].close()
        old, stamp = self.engine, self.models.registry.stamp()
        if stamp == self._activated:
            return
        self._activated = stamp
        try:
            if (serving := self.models.serving()).models != old.models:
                new = self._load(serving)
                try:
                    new.indexer.catch_up()
                    self._before_serving(new)
                    with self._refreshing:  # what was written meanwhile has been promised to the next ask
                        new.indexer.catch_up()
                        self._engine = new
                except StorageError:  # an outage, which the next refresh may find over
                    self._activated = None
                    new.store.close()
                    raise
                self._retired.append((time.monotonic(), old.store))
        except AgriqaError as error:
            logger.warning("The earlier models go on answering. %s", error)

    def _prepare(self, serving: Serving) -> None:
        engine = self._load(serving)
        with closing(engine.store):
            engine.indexer.catch_up()
            self._before_activating(engine)

    def _load(self, serving: Serving) -> Engine:
        settings = self.settings.model_copy(update={"threshold": self.settings.threshold or serving.threshold})
        models, store = serving.models, self.models.open_store(serving)
        pipeline = query_pipeline(models, store, settings)
        pipeline.warm_up()
        return Engine(
            models, store, Indexer(models, store), pipeline, Reader(models, calibration_for(settings.threshold))
        )

    def _left_to_writer(self) -> bool:
        """An import indexes its own records, unless it was killed. Doing that here would slow every ask."""
        if (revision := self.archive.revision()) != self._written[0]:
            self._written = revision, time.monotonic()
        large = revision - self.engine.store.edition.reached > _SMALL_CHANGE
        return large and time.monotonic() - self._written[1] < _WRITER_SECONDS

    def _keep_refreshing(self) -> None:
        told = None
        while not self._closed.wait(_REFRESH_SECONDS if told is None else _RETRY_SECONDS):
            try:
                self.engine.store.catalogue.lease()
                if self._left_to_writer():
                    self.engine.store.follow()
                else:
                    self.refresh(wait=False)
                self._follow_models()
                told = None
            except Exception as error:  # were this thread to end, the server would never see another record
                if told != (told := str(error)):
                    logger.warning("%s", error, exc_info=not isinstance(error, AgriqaError))
