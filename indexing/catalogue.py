"""What one edition of the models has derived from the records, kept beside them in SQL."""

import json
import time
import uuid
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, and_, bindparam, exists, func, select

from components.question import Floats
from indexing.database import Database
from indexing.schema import counters, editions, entries, points, records

_PAGE = 5_000
_LEASE_SECONDS = 600
_VERIFIED_RANK = 10_000_000
"""Above any date's ordinal."""


class Point(NamedTuple):
    """A distinct question with its crop. One without a vector is not searchable: live data, or no answer is left."""

    key: int
    plain: str
    frame: str | None
    vector: Floats | None


class Entry(NamedTuple):
    """What choosing an answer needs to know of a record. `unusable` is why it can never be served."""

    point: int
    record: int
    revision: int
    unusable: str | None
    rank: int
    region: str
    language: str
    answer_key: int
    answer_hosts: str
    findings: str

    @staticmethod
    def rank_of(verified: bool, day: int) -> int:
        return verified * _VERIFIED_RANK + day

    @property
    def verified(self) -> bool:
        return self.rank >= _VERIFIED_RANK


class Edition(NamedTuple):
    """`reached` is the archive revision up to which all is derived; `serial` counts writes of points."""

    id: int
    token: str
    reached: int
    serial: int
    hosts: str
    norms: str | None
    norms_reached: int


_ENTRY = [entries.c[name] for name in Entry._fields]
_OURS = entries.c.edition == bindparam("edition")
_ANSWERS = (
    select(*_ENTRY)
    .where(_OURS, entries.c.point.in_(bindparam("points", expanding=True)), entries.c.unusable.is_(None))
    .order_by((entries.c.rank >= _VERIFIED_RANK).desc(), (entries.c.region == bindparam("region")).desc())
    .order_by(entries.c.rank.desc(), entries.c.record)
    .limit(bindparam("most"))
)
_EDITION = select(*(editions.c[name] for name in Edition._fields)).where(
    editions.c.fingerprint == bindparam("fingerprint")
)


class Catalogue:
    """Editions stand side by side, so one can be built while another serves."""

    def __init__(self, database: Database, fingerprint: str) -> None:
        self._database, self._fingerprint = database, fingerprint
        self.id = self.edition().id
        self._leased = 0

    def edition(self) -> Edition:
        """This edition's progress. One that does not exist, or was dropped, starts empty."""
        with self._database.reading() as connection:
            row = connection.execute(_EDITION, {"fingerprint": self._fingerprint}).first()
        if row is None:
            with self._database.writing() as connection:
                if not connection.execute(_EDITION, {"fingerprint": self._fingerprint}).first():
                    start = {"reached": 0, "serial": 0, "hosts": "[]", "norms_reached": 0, "token": uuid.uuid4().hex}
                    connection.execute(editions.insert().values(fingerprint=self._fingerprint, **start))
            return self.edition()
        self.id = row.id
        return Edition(*row)

    def update(self, **values: Any) -> None:
        with self._database.writing() as connection:
            connection.execute(editions.update().where(editions.c.id == self.id).values(**values))

    def lease(self) -> None:
        """Keep this edition from being dropped for the next minutes, by a process on any machine."""
        if (now := int(time.time())) - self._leased > _LEASE_SECONDS // 10:
            self._leased, name = now, f"lease-{self.id}"
            with self._database.writing() as connection:
                connection.execute(counters.delete().where(counters.c.name == name))
                connection.execute(counters.insert().values(name=name, value=now + _LEASE_SECONDS))

    def others_served(self) -> bool:
        with self._database.reading() as connection:
            return bool(_leased(connection) - {self.id})

    def replace_token(self, old: str) -> None:
        """Make every process leave its index of this edition, and build another."""
        with self._database.writing() as connection:
            connection.execute(editions.update().where(editions.c.token == old).values(token=uuid.uuid4().hex))

    def tokens(self) -> set[str]:
        with self._database.reading() as connection:
            return set(connection.scalars(select(editions.c.token)))

    def drop_older(self, keep: int, spare: Collection[str] = ()) -> set[str]:
        """Drop all but the newest `keep` other editions, the leased and the spared. Return the tokens left."""
        with self._database.writing() as connection:
            leased = _leased(connection)
            others = select(editions.c.id, editions.c.token).where(editions.c.id != self.id)
            rows = connection.execute(others.order_by(editions.c.id.desc())).all()
            if old := [id_ for id_, token in rows[keep:] if token not in spare and id_ not in leased]:
                for column in (entries.c.edition, points.c.edition, editions.c.id):
                    connection.execute(column.table.delete().where(column.in_(old)))
            return set(connection.scalars(select(editions.c.token)))

    def pending(self, after: int, until: int) -> list[tuple[int, int]]:
        """The question key and record key of each record that is not derived yet, with equal questions together."""
        done = and_(
            entries.c.edition == self.id, entries.c.record == records.c.key, entries.c.revision == records.c.revision
        )
        query = select(records.c.question_key, records.c.key).where(
            records.c.revision > after, records.c.revision <= until, ~exists().where(done)
        )
        with self._database.reading() as connection:
            return sorted((question, key) for question, key in connection.execute(query))

    def crop_cells(self, after: int) -> set[str]:
        query = select(records.c.crop).where(records.c.revision > after, records.c.crop.is_not(None)).distinct()
        with self._database.reading() as connection:
            return {*connection.scalars(query), *json.loads(self.edition().hosts)}

    def searchable(self, keys: Collection[int]) -> set[int]:
        """Which of these points have a vector already."""
        query = select(points.c.key).where(
            points.c.edition == self.id, points.c.key.in_(keys), points.c.vector.is_not(None)
        )
        with self._database.reading() as connection:
            return set(connection.scalars(query))

    def write(self, record_keys: Sequence[int], new_entries: Sequence[Entry], new_points: Sequence[Point]) -> None:
        """Replace the entries of these records, and retire the points that are left without a usable one."""
        replaced = and_(entries.c.edition == self.id, entries.c.record.in_(record_keys))
        with self._database.writing() as connection:
            left = set(connection.scalars(entries.delete().where(replaced).returning(entries.c.point)))
            if new_entries:
                connection.execute(
                    entries.insert(), [entry._asdict() | {"edition": self.id} for entry in sorted(new_entries)]
                )
            if left:
                used = select(entries.c.point).where(entries.c.edition == self.id, entries.c.unusable.is_(None))
                left -= set(connection.scalars(used.where(entries.c.point.in_(left)).distinct()))
            self._write_points(connection, [*new_points, *(Point(key, "", None, None) for key in sorted(left))])

    def _write_points(self, connection: Connection, written: Sequence[Point]) -> None:
        if not written:
            return
        ours = editions.c.id == self.id
        serial = connection.execute(select(editions.c.serial).where(ours)).scalar_one()
        connection.execute(
            points.delete().where(points.c.edition == self.id, points.c.key.in_([p.key for p in written]))
        )
        rows = [
            point._asdict()
            | {"edition": self.id, "serial": serial + offset}
            | {"vector": None if point.vector is None else point.vector.astype("<f2").tobytes()}
            for offset, point in enumerate(written, 1)
        ]
        connection.execute(points.insert(), rows)
        connection.execute(editions.update().where(ours).values(serial=serial + len(rows)))

    def points_after(self, serial: int) -> Iterator[tuple[int, list[Point]]]:
        """Pages of the points written since `serial`, each with the serial that it reaches."""
        columns = select(points.c.serial, *(points.c[name] for name in Point._fields)).where(
            points.c.edition == self.id
        )
        while True:
            with self._database.reading() as connection:
                rows = connection.execute(
                    columns.where(points.c.serial > serial).order_by(points.c.serial).limit(_PAGE)
                ).all()
            if not rows:
                return
            serial = rows[-1].serial
            vectors = [row.vector and np.frombuffer(row.vector, "<f2").astype(np.float32) for row in rows]
            yield (
                serial,
                [Point(row.key, row.plain, row.frame, vector) for row, vector in zip(rows, vectors, strict=True)],
            )

    def recent_questions(self, most: int) -> list[str]:
        """The text of the latest searchable points."""
        query = select(points.c.plain).where(points.c.edition == self.id, points.c.vector.is_not(None))
        with self._database.reading() as connection:
            return list(connection.scalars(query.order_by(points.c.serial.desc()).limit(most)))

    def answers(self, point_keys: Sequence[int], region: str, most: int) -> list[Entry]:
        """Usable entries of these points: the verified first, then those of the region, then the recent."""
        values = {"edition": self.id, "points": point_keys, "region": region or "\t", "most": most}
        with self._database.reading() as connection:
            return list(map(Entry._make, connection.execute(_ANSWERS, values).all()))

    def distinct_findings(self) -> Iterator[str]:
        """The findings of each distinct usable answer."""
        query = (
            select(func.min(entries.c.findings))
            .where(_OURS, entries.c.unusable.is_(None))
            .group_by(entries.c.answer_key)
        )
        with self._database.reading() as connection:
            yield from connection.scalars(query, {"edition": self.id})

    def entries_with_frames(self, after: int = 0) -> Iterator[tuple[Entry, str | None]]:
        """The entry of each record written after a revision, with its question's frame."""
        joined = entries.outerjoin(points, and_(points.c.edition == entries.c.edition, points.c.key == entries.c.point))
        query = select(*_ENTRY, points.c.frame).select_from(joined).where(_OURS, entries.c.revision > after)
        if after:  # only the records have an index on the revision
            query = query.where(entries.c.record.in_(select(records.c.key).where(records.c.revision > after)))
        with self._database.reading() as connection:
            for *fields, frame in connection.execute(query, {"edition": self.id}):
                yield Entry(*fields), frame


def _leased(connection: Connection) -> set[int]:
    running = select(counters.c.name).where(counters.c.name.startswith("lease-"), counters.c.value > int(time.time()))
    return {int(name.removeprefix("lease-")) for name in connection.scalars(running)}
