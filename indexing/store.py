"""A home's archive, catalogue and index, as the pipelines' components share them."""

import json
import os
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

from haystack import default_from_dict, default_to_dict

from components.errors import InputError
from components.facts.directory import FactDirectory
from components.hosts import with_hosts
from components.lexicon import Lexicon
from components.models.tokens import tokenise
from components.safety import AnswerScreen, DoseNorms
from components.text import key_of
from indexing.archive import Archive
from indexing.catalogue import Catalogue, Edition
from indexing.database import Database
from indexing.edge import EdgeIndex, is_open
from indexing.facts import FactShelf
from indexing.index import ANY, QdrantServer, QuestionIndex

_FRAMING = "7"
"""Raise this with any change to how frames or entries are derived, so that homes derive them again."""


def open_database(home: Path, url: str | None = None) -> Database:
    return Database(url or f"sqlite:///{home / 'archive.db'}")


class Store:
    """Plays the part of Haystack's document store. `models` names the model versions whose vectors it holds."""

    def __init__(
        self,
        home: str,
        models: str,
        database_url: str | None = None,
        lexicon_file: str | None = None,
        countries: Sequence[str] = (),
        qdrant: QdrantServer | None = None,
    ) -> None:
        self.home, self._qdrant = Path(home), qdrant
        self._arguments = {"home": home, "models": models, "lexicon_file": lexicon_file, "countries": list(countries)}
        self.base_lexicon = self.lexicon = Lexicon.load(lexicon_file)
        self.screen = AnswerScreen(self.base_lexicon, countries)
        self.norms = DoseNorms()
        self.archive = Archive(open_database(self.home, database_url))
        fingerprint = key_of(models, self.base_lexicon.fingerprint, self.screen.fingerprint, _FRAMING)
        self.catalogue = Catalogue(self.archive.database, f"{fingerprint:016x}")
        self._facts = FactShelf(self.archive)
        self._index: QuestionIndex | None = None
        self._seen: Edition | None = None
        self._following = threading.Lock()

    @property
    def index(self) -> QuestionIndex:
        if self._index is None:
            self.follow()
        return cast(QuestionIndex, self._index)

    @property
    def facts(self) -> FactDirectory:
        return self._facts.directory(self._seen.reached if self._seen else 0, self.lexicon)

    @property
    def edition(self) -> Edition:
        """The catalogue's progress when it was last followed."""
        return self._seen or self.follow()

    def follow(self) -> Edition:
        """Catch up with the catalogue, whichever process wrote it."""
        with self._following:
            # The index is asked first, since another process may advance both meanwhile.
            index, seen = self._index, self._seen
            reached = index.serial if index else 0
            edition = self.catalogue.edition()
            if index is None or seen is None or edition.token != seen.token:
                edition = self._open_index(edition)
            elif reached > edition.serial:
                edition = self._replace_index(edition)
            else:
                self._fill(index, reached, edition)
            if not seen or edition.hosts != seen.hosts:
                lexicon = with_hosts(self.base_lexicon, json.loads(edition.hosts))
                if seen:  # a lexicon's first search builds its tables, which no ask should wait for
                    tokenise("crop", lexicon)
                self.lexicon = lexicon
            if edition.norms and (not seen or edition.norms != seen.norms):
                self.norms = DoseNorms.from_json(edition.norms)
            self._seen = edition
            return edition

    def check(self) -> None:
        """Raise `StorageError` unless the archive and the index both respond."""
        self.archive.revision()
        self.index.facet("host", [ANY], 1)

    def drop_old_editions(self) -> None:
        """Keep the one before this, for a rollback, and any that a process is still serving."""
        served = {folder.name for folder in (self.home / "index").glob("*") if is_open(folder)}
        before = self.catalogue.tokens()
        kept = self.catalogue.drop_older(keep=1, spare=served)
        # A Qdrant server may hold other archives' collections too, so only those that were ours are dropped there.
        for token in {*before, *(folder.name for folder in (self.home / "index").glob("*"))} - kept:
            self.index.drop(token)

    def close(self) -> None:
        self._use(None)
        self.archive.database.close()

    def _open_index(self, edition: Edition) -> Edition:
        """The token ties an index to the database that it was made from. The old index serves until this is full."""
        with ExitStack() as failing:
            index = self._index_named(edition.token)
            failing.callback(index.close)
            reached = index.serial
            if reached > self.catalogue.edition().serial:
                return self._replace_index(edition)
            self._fill(index, reached, edition)
            failing.pop_all()
        self._use(index)
        return edition

    def _replace_index(self, edition: Edition) -> Edition:
        """For an index that is ahead of its archive, which was therefore restored from an older backup."""
        self.catalogue.replace_token(edition.token)
        renewed = self._open_index(self.catalogue.edition())
        self.index.drop(edition.token)
        return renewed

    def _index_named(self, token: str) -> QuestionIndex:
        if self._qdrant is None:
            return EdgeIndex(self.home / "index" / token)
        try:
            from indexing.qdrant import ServerIndex
        except ImportError as error:
            raise InputError('AGRIQA_QDRANT_URL needs qdrant-client. Run: pip install ".[server]"') from error
        return ServerIndex(self._qdrant, token)

    def _fill(self, index: QuestionIndex, reached: int, edition: Edition) -> None:
        if reached < edition.serial:
            for serial, points in self.catalogue.points_after(reached):
                index.write(points, reached, serial)
                reached = serial
        index.publish(complete=edition.reached > 0)

    def _use(self, index: QuestionIndex | None) -> None:
        old, self._index = self._index, index
        if old:
            old.close()

    def to_dict(self) -> dict[str, Any]:
        """The database's URL and Qdrant's key are secrets, so they are left out, and read from the environment."""
        qdrant = self._qdrant and {name: value for name, value in asdict(self._qdrant).items() if name != "api_key"}
        return default_to_dict(self, **self._arguments, qdrant=qdrant)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Store":
        parameters = data["init_parameters"] | {"database_url": os.environ.get("AGRIQA_DATABASE_URL")}
        if qdrant := parameters.get("qdrant"):
            parameters["qdrant"] = QdrantServer(**qdrant, api_key=os.environ.get("AGRIQA_QDRANT_API_KEY"))
        store = default_from_dict(cls, data | {"init_parameters": parameters})
        store.follow()
        return store
