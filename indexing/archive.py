"""The records: the truth from which everything else is derived."""

import datetime
import json
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Row, bindparam, func, select

from components.record import Record
from components.text import key_of, plain
from indexing.database import Database
from indexing.schema import counters, records, versions

Outcome = Literal["added", "updated", "unchanged"]
SAMPLE_SOURCE = "model-written sample"
_BLANK = Record("", "", "")
_PAGE = 5_000
_REVISION = select(counters.c.value).where(counters.c.name == "revision")
_BY_KEYS = select(records).where(records.c.key.in_(bindparam("keys", expanding=True)))


class Stored(NamedTuple):
    """A record with its place in the archive."""

    key: int
    revision: int
    record: Record
    sample: bool
    deleted: bool


class Archive:
    def __init__(self, database: Database) -> None:
        self.database = database

    def revision(self) -> int:
        """A number that grows with every write."""
        with self.database.reading() as connection:
            return connection.scalar(_REVISION) or 0

    def changed(self, after: int) -> set[int]:
        """The keys of the records that were written or deleted after a revision."""
        with self.database.reading() as connection:
            return set(connection.scalars(select(records.c.key).where(records.c.revision > after)))

    def counts(self) -> tuple[int, int]:
        """How many records are the user's, and how many are samples."""
        query = select(records.c.sample, func.count()).where(~records.c.deleted).group_by(records.c.sample)
        with self.database.reading() as connection:
            found = {row[0]: row[1] for row in connection.execute(query)}
        return found.get(False, 0), found.get(True, 0)

    def write(self, batch: Sequence[Record], import_id: int | None = None) -> Counter[Outcome]:
        """Add or update records by id, in one transaction. The user's first records end the samples.

        What a write replaces is kept in `versions`.
        """
        with self.database.writing() as connection:
            if batch and _counter(connection, "samples") != -1:
                _delete(connection, connection.scalars(select(records.c.id).where(records.c.sample)).all())
                _set_counter(connection, "samples", -1)
            return _write(connection, batch, sample=False, import_id=import_id)

    def rehearse(self, batch: Sequence[Record], unwritten: dict[str, int]) -> Counter[Outcome]:
        """What `write` would count. `unwritten` gathers the digests that earlier batches would have stored."""
        with self.database.reading() as connection:
            outcomes, rows, _ = _compare(connection, [_row(record, sample=False) for record in batch], unwritten)
        unwritten.update((id_, row["digest"]) for id_, row in rows.items())
        return outcomes

    def withdraw(self, prefix: str, kept: Collection[str], import_id: int) -> int:
        """Remove the records whose ids are `prefix` and a hash, except `kept`. Undoing the import restores them."""
        query = select(records.c.id).where(records.c.id.between(prefix, prefix + "z"), ~records.c.deleted)
        with self.database.reading() as connection:
            ids = [id_ for id_ in connection.scalars(query) if id_.startswith(prefix) and id_ not in kept]
        if ids:
            with self.database.writing() as connection:
                _keep_versions(connection, ids)
                _store(connection, _tombstones(ids, import_id), existing=set(ids))
        return len(ids)

    def revert(self, import_id: int) -> tuple[int, int]:
        """Take back an import's writes in one transaction, and count the records removed and restored.

        A record that was changed again since stays as it is.
        """
        removed = restored = 0
        with self.database.writing() as connection:
            connection.execute(versions.delete().where(versions.c.import_id == import_id))
            written = connection.scalars(select(records.c.id).where(records.c.import_id == import_id)).all()
            for start in range(0, len(written), _PAGE):
                ids = written[start : start + _PAGE]
                earlier = _pop_versions(connection, ids)
                rows = [*earlier.values(), *_tombstones([id_ for id_ in ids if id_ not in earlier])]
                _store(connection, rows, existing=set(ids))
                removed += sum(row["deleted"] for row in rows)
                restored += sum(not row["deleted"] for row in rows)
        return removed, restored

    def offer_samples(self, samples: Iterable[Record], version: int) -> None:
        """Hold this version of the starter archive, unless the user has ever added records."""
        with self.database.reading() as connection:
            if _counter(connection, "samples") in (-1, version):
                return
        batch = list(samples)
        with self.database.writing() as connection:
            if _counter(connection, "samples") != -1:
                old = set(connection.scalars(select(records.c.id).where(records.c.sample)))
                _delete(connection, sorted(old - {record.id for record in batch}))
                _write(connection, batch, sample=True)
                _set_counter(connection, "samples", version)

    def fetch(self, keys: Sequence[int]) -> dict[int, Stored]:
        with self.database.reading() as connection:
            return {row.key: stored_of(row) for row in connection.execute(_BY_KEYS, {"keys": keys})}


def by_ids(connection: Connection, ids: Sequence[str]) -> dict[str, Stored]:
    storable = [id_ for id_ in ids if "\0" not in id_]  # PostgreSQL refuses even to compare the others
    query = select(records).where(records.c.id.in_(storable), ~records.c.deleted)
    return {row.id: stored_of(row) for row in connection.execute(query)}


def put(connection: Connection, id_: str, record: Record | None, sample: bool = False) -> None:
    """Write or delete one record in the caller's transaction. This neither ends the samples nor revives them."""
    if record is None or (sample and _counter(connection, "samples") == -1):
        _delete(connection, [id_])
    else:
        existing = set(connection.scalars(select(records.c.id).where(records.c.id == id_)))
        _store(connection, [_row(record, sample)], existing)


def _counter(connection: Connection, name: str) -> int:
    return connection.scalar(select(counters.c.value).where(counters.c.name == name)) or 0


def _set_counter(connection: Connection, name: str, value: int) -> None:
    if not connection.execute(counters.update().where(counters.c.name == name).values(value=value)).rowcount:
        connection.execute(counters.insert().values(name=name, value=value))


def _write(
    connection: Connection, batch: Sequence[Record], sample: bool, import_id: int | None = None
) -> Counter[Outcome]:
    outcomes, rows, existing = _compare(connection, [_row(record, sample, import_id) for record in batch], {})
    _keep_versions(connection, existing & rows.keys())
    _store(connection, list(rows.values()), existing)
    return outcomes


def _compare(
    connection: Connection, batch: Sequence[dict[str, Any]], unwritten: dict[str, int]
) -> tuple[Counter[Outcome], dict[str, dict[str, Any]], set[str]]:
    """The outcomes, the rows that differ from the stored ones, and the ids that have a row."""
    ids = {row["id"] for row in batch}
    query = select(records.c.id, records.c.digest, records.c.deleted).where(records.c.id.in_(ids))
    stored = connection.execute(query).all()
    digests = {id_: digest for id_, digest, deleted in stored if not deleted}
    digests |= {id_: unwritten[id_] for id_ in ids if id_ in unwritten}
    outcomes: Counter[Outcome] = Counter()
    rows = {}
    for row in batch:
        old = digests.get(row["id"])
        outcomes["added" if old is None else "unchanged" if old == row["digest"] else "updated"] += 1
        if old != row["digest"]:
            rows[row["id"]], digests[row["id"]] = row, row["digest"]
    return outcomes, rows, {id_ for id_, _, _ in stored}


def _delete(connection: Connection, ids: Sequence[str]) -> None:
    """Erase records with their old versions, so that no undo brings them back."""
    connection.execute(versions.delete().where(versions.c.id.in_(ids)))
    _store(connection, _tombstones(ids), existing=set(ids))


def _tombstones(ids: Iterable[str], import_id: int | None = None) -> list[dict[str, Any]]:
    blank = _row(_BLANK, sample=False, import_id=import_id)
    return [blank | {"id": id_, "deleted": True} for id_ in ids]


def _keep_versions(connection: Connection, ids: Collection[str]) -> None:
    """Copy these records to `versions`, before they are overwritten."""
    worth_keeping = ~records.c.sample & (~records.c.deleted | records.c.import_id.is_not(None))
    query = select(*(column for column in records.c if column.name != "key")).where(records.c.id.in_(ids))
    found = connection.execute(query.where(worth_keeping)).all() if ids else ()
    if rows := [
        {"id": row.id, "revision": row.revision, "import_id": row.import_id}
        | {"content": json.dumps(row._asdict(), ensure_ascii=False, default=str)}
        for row in found
    ]:
        connection.execute(versions.insert(), rows)


def _pop_versions(connection: Connection, ids: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Take the latest old row of each record that has one."""
    query = select(versions.c.id, versions.c.content).where(versions.c.id.in_(ids)).order_by(versions.c.revision)
    rows = {id_: json.loads(content) for id_, content in connection.execute(query)}
    if rows:
        taken = versions.delete().where(versions.c.id == bindparam("of"), versions.c.revision == bindparam("at"))
        connection.execute(taken, [{"of": id_, "at": row["revision"]} for id_, row in rows.items()])
    return {id_: row | {"date": row["date"] and datetime.date.fromisoformat(row["date"])} for id_, row in rows.items()}


def _store(connection: Connection, rows: list[dict[str, Any]], existing: set[str]) -> None:
    if not rows:
        return
    revision = _counter(connection, "revision")
    for offset, row in enumerate(rows, 1):
        row["revision"] = revision + offset
    if new := [row for row in rows if row["id"] not in existing]:
        connection.execute(records.insert(), new)
    if changed := [row | {"known": row["id"]} for row in rows if row["id"] in existing]:
        connection.execute(records.update().where(records.c.id == bindparam("known")), changed)
    _set_counter(connection, "revision", revision + len(rows))


def _row(record: Record, sample: bool, import_id: int | None = None) -> dict[str, Any]:
    extra = json.dumps(record.extra, ensure_ascii=False, sort_keys=True) if record.extra else ""
    content = {
        "question": record.question,
        "answer": record.answer,
        "crop": record.crop,
        "category": record.category,
        "region": record.region,
        "date": record.date,
        "verified": record.verified,
        "extra": extra,
        "entity": record.entity,
        "attribute": record.attribute,
    }
    # The source is left out of the digest: the same rows in a renamed file are unchanged.
    return content | {
        "id": record.id,
        "source": record.source,
        "sample": sample,
        "import_id": import_id,
        "deleted": False,
        "digest": key_of(*map(str, content.values())),
        "question_key": key_of(plain(record.question)),
    }


def stored_of(row: Row[Any]) -> Stored:
    fields = (row.id, row.question, row.answer, row.crop, row.category, row.region, row.date, row.source, row.verified)
    record = Record(*fields, json.loads(row.extra) if row.extra else {}, row.entity, row.attribute)
    return Stored(row.key, row.revision, record, row.sample, row.deleted)
