"""What the features are timed on. No question, word, record, ticket or group comes twice, so no cache helps."""

import datetime
import random
import secrets
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from sqlalchemy import select

from benchmarks.homes import LARGE, Size, write_calls
from indexing.schema import groups, records, tickets
from indexing.store import open_database
from qa_system import Question, Record
from qa_system.desk.groups import MOST_ASKED, SECOND_OPINION

_DRAWN = 200


class Inputs:
    """The same for each interface. `many` and `text` are large for the large home."""

    def __init__(self, home: Path, size: Size, calls: Sequence[Record]) -> None:
        self.folder, self._random, self._calls = home.parent, random.Random(0), iter(calls)
        many, answers = (1_000, 1_000) if size == LARGE else (10, 3)
        self.many = [next(self._calls) for _ in range(many)]
        self.questions = [Question(call.question, call.crop) for call in self.many]
        self.file = write_calls(self.folder / "questions.csv", iter(self.many), many)
        self.text = "\n".join(f"{call.answer.rstrip('. ')}." for call in self.many[:answers])
        self.text_file = self.folder / "text.txt"
        self.text_file.write_text(self.text, encoding="utf-8")
        database = open_database(home)
        with database.reading() as connection:
            self._records = self._drawn(connection.scalars(select(records.c.id).where(~records.c.deleted)).all())
            self._tickets = self._drawn(connection.scalars(select(tickets.c.id).order_by(tickets.c.member)).all())
            lasting = select(groups.c.id).where(groups.c.reason == SECOND_OPINION)  # no added record closes these
            self._groups = iter(connection.scalars(lasting.order_by(*MOST_ASKED).limit(_DRAWN)).all())
        database.close()

    def call(self) -> Record:
        return next(self._calls)

    def question(self) -> str:
        return self.call().question

    def word(self) -> str:
        return max(self.question().split(), key=len)

    def new_record(self) -> Record:
        return replace(self.call(), id=secrets.token_hex(8))

    def day(self) -> datetime.date:
        return datetime.date(2018, 1, 1) + datetime.timedelta(self._random.randrange(365))

    def record(self) -> str:
        return next(self._records)

    def ticket(self) -> str:
        return next(self._tickets)

    def group(self) -> int:
        """The most asked first, as an expert takes them. They have the most wordings, and so cost the most."""
        return int(next(self._groups))

    def _drawn(self, ids: Sequence[str]) -> Any:
        return iter(self._random.sample(ids, _DRAWN))


def body_of(record: Record) -> dict[str, Any]:
    return {name: asdict(record)[name] for name in ("id", "question", "answer", "crop", "region")}
