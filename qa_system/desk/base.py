"""What the parts of the desk share."""

import datetime
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakKeyDictionary

from sqlalchemy import Connection, Row, Select, func, select

from components.errors import InputError, NotFoundError
from components.question import Question
from components.record import Record
from components.safety import Verdict
from indexing import gate
from indexing.archive import Stored, by_ids
from indexing.files.cells import cell_text
from qa_system.comparing import Reader, Reading
from qa_system.desk.leaders import Leaders
from qa_system.desk.tally import Tally
from qa_system.desk.values import Page
from qa_system.desk.withholding import Withholding

if TYPE_CHECKING:
    from qa_system.home import Engine
    from qa_system.system import QASystem

T = TypeVar("T")
MAX_PAGE = 1_000
MAX_ID = 2**62


class DeskBase:
    def __init__(self, qa: "QASystem") -> None:
        self._qa = qa
        self._database = qa.archive.database
        self._copies: WeakKeyDictionary[Reader, Leaders] = WeakKeyDictionary()
        self._tally = Tally(self._database)
        self._withholding = Withholding()
        self._turn = threading.Lock()

    def prepare(self, engine: "Engine | None" = None) -> None:
        """Load the queue, and read it again if the models have changed, so that no ask waits for that."""
        engine = engine or self._qa.ready()
        self._leaders(engine).prepare(engine)

    def close(self) -> None:
        self._tally.flush()

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        # SQLite makes a waiting writer sleep and poll; a lock wakes the next thread at once.
        with self._turn, self._database.writing() as connection:
            yield connection

    def _leaders(self, engine: "Engine") -> Leaders:
        """Each engine has its own, since asks on old and new models overlap while a server changes over."""
        return self._copies.get(engine.reader) or self._copies.setdefault(engine.reader, Leaders(self._database))

    def _read(self, questions: Sequence[Question], engine: "Engine | None" = None) -> list[Reading]:
        engine = engine or self._qa.ready()
        return engine.reader.read(questions, engine.store.lexicon)

    def _verdict(self, record: Record, hosts: Sequence[str]) -> Verdict:
        store = self._qa.engine.store
        return gate.judged(store, store.screen.read(record.answer, record.date), hosts, datetime.date.today())

    def _page(self, query: Select[Any], make: Callable[[Row[Any]], T], offset: int, limit: int) -> Page[T]:
        check_paging(offset, limit)
        with self._database.reading() as connection:
            rows = connection.execute(query.offset(offset).limit(limit)).all()
            total = offset + len(rows)
            if len(rows) == limit or (offset and not rows):  # a search that fills no page has read every row already
                total = connection.scalar(select(func.count()).select_from(query.order_by(None).subquery())) or 0
        return Page(list(map(make, rows)), total, offset, limit)


def check_paging(offset: int, limit: int) -> None:
    if not (0 <= offset <= MAX_ID and 1 <= limit <= MAX_PAGE):
        raise InputError(f"Give an offset of 0 or more, and a limit from 1 to {MAX_PAGE:,}.")


def stored_record(connection: Connection, id_: str) -> Stored:
    if found := by_ids(connection, [id_]) if id_ == cell_text(id_) else None:
        return found[id_]
    raise NotFoundError(f"No record has the id {id_[:80]!r}. It may have been retired.")
