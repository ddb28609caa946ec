"""The experts' changes. Each is logged, and `undo` takes it back. `by` is the expert's name."""

import datetime
import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, select

from components.errors import ConflictError, InputError
from components.question import Question
from components.record import MAX_ANSWER_CHARS, Record
from components.safety import mask
from indexing.archive import by_ids
from indexing.files.cells import cell_text
from indexing.schema import changes, groups, records
from qa_system.checking import checked
from qa_system.desk import log
from qa_system.desk.base import DeskBase, stored_record
from qa_system.desk.groups import find_group, members_of, new_group, waiting_group
from qa_system.desk.log import Edit
from qa_system.desk.values import Change, Page

EXPERT_SOURCE = "expert desk"
_EXPERT_ID = "expert-"
_EDITABLE = ("question", "crop", "category", "region", "source")


class Editing(DeskBase):
    def answer(
        self, group: int, text: str, by: str | None = None, question: str | None = None, region: str | None = None
    ) -> Change:
        """Answer a waiting group with a verified record, whose id is the change's `record`.

        `question` rewords the stored question, which other farmers see. An answer that the safety screen would
        withhold raises `InputError`, and a group that no longer waits raises `ConflictError`.
        """
        with self._database.reading() as connection:
            item = waiting_group(connection, group)
            asked = [Question(row.question, row.crop) for row in members_of(connection, group)]
        record = Record(
            _EXPERT_ID + secrets.token_hex(6),
            cell_text(question) or item.question,
            cell_text(text),
            item.crop,
            region=cell_text(region) or None,
            date=datetime.date.today(),
            source=f"{EXPERT_SOURCE} ({mask(cell_text(by))})" if cell_text(by) else EXPERT_SOURCE,
            verified=True,
        )
        self._screen(record, asked)
        edit = Edit()
        with self._writing() as connection:
            waiting_group(connection, group)
            edit.put_record(connection, record.id, record)
            edit.set_group(connection, group, state="answered", record=record.id)
            change = log.log(connection, edit, "answer", item.question, by, group, record.id)
        self._qa.refresh()
        self._reach(asked, record, edit, change)
        return change

    def merge(self, into: int, others: Sequence[int], by: str | None = None) -> Change:
        """Move the members of other waiting groups into one. Questions like theirs will join it too."""
        sources = [group for group in dict.fromkeys(others) if group != into]
        if not sources:
            raise InputError("Choose at least one other group to merge.")
        edit = Edit()
        with self._writing() as connection:
            target, *merged = (waiting_group(connection, group) for group in (into, *sources))
            for group in sources:
                edit.move(connection, group, into, [row.id for row in members_of(connection, group)])
            if (priority := max(group.priority for group in merged)) > target.priority:
                edit.set_group(connection, into, priority=priority)
            return log.log(connection, edit, "merge", " + ".join(g.question for g in (target, *merged)), by, into)

    def split(self, group: int, members: Sequence[int], by: str | None = None) -> Change:
        """Move these members (`Member.id`) to a new group, whose id is the change's `group`."""
        edit = Edit()
        with self._writing() as connection:
            source = waiting_group(connection, group)
            if not members or not set(members) < {row.id for row in members_of(connection, group)}:
                raise InputError(f"Choose some, but not all, of the members of group {group}.")
            target = new_group(connection, source.reason, source.priority)
            edit.move(connection, group, target, members)
            return log.log(connection, edit, "split", find_group(connection, target).question, by, target)

    def dismiss(self, group: int, by: str | None = None) -> Change:
        """Close a waiting group without an answer."""
        return self._set(group, "dismiss", by, state="dismissed")

    def prioritise(self, group: int, priority: int, by: str | None = None) -> Change:
        """A higher priority goes first, however few have asked. The usual one is 0."""
        return self._set(group, "prioritise", by, priority=priority)

    def correct(self, record: str, answer: str | None = None, by: str | None = None, **fields: str | None) -> Change:
        """Change a record. A new `answer` is screened, and makes the record verified and dated today.

        `fields` may be question, crop, category, region and source; None clears one.
        """
        if unknown := set(fields) - set(_EDITABLE):
            raise InputError(f"Cannot change {', '.join(sorted(unknown))}. Choose among {', '.join(_EDITABLE)}.")
        if answer is None and not fields:
            raise InputError("Give a new answer, or another field to change.")
        with self._database.reading() as connection:
            old = stored_record(connection, record)
        advice: dict[str, Any] = {}
        if answer is not None:
            advice = {"answer": cell_text(answer), "verified": True, "date": datetime.date.today()}
        if old.sample:
            advice["source"] = EXPERT_SOURCE
        given: dict[str, Any] = {name: cell_text(value) or None for name, value in fields.items()}
        new = replace(old.record, **advice | given)
        checked(Question(new.question or "", new.crop, new.region))
        if answer is not None:
            self._screen(new, [])
        edit = Edit()
        with self._writing() as connection:
            if stored_record(connection, record).revision != old.revision:
                raise ConflictError(f"Record {record} has just been changed. Read it again.")
            edit.put_record(connection, record, new)
            for copy in _copies(connection, record) if answer is not None else ():
                edit.put_record(connection, copy.id, replace(copy, **advice))
            change = log.log(connection, edit, "correct", new.question, by, record=record)
        self._qa.refresh()
        return change

    def retire(self, record: str, by: str | None = None) -> Change:
        """Remove a record from the archive. A group that it answered waits again."""
        edit = Edit()
        with self._writing() as connection:
            old = stored_record(connection, record).record
            ids = [record, *(copy.id for copy in _copies(connection, record))]
            for id_ in ids:
                edit.put_record(connection, id_, None)
            for group in connection.scalars(select(groups.c.id).where(groups.c.record.in_(ids))).all():
                edit.set_group(connection, group, state="waiting", record=None)
            change = log.log(connection, edit, "retire", old.question, by, record=record)
        self._qa.refresh()
        return change

    def undo(self, change: int) -> Change:
        """Take a change back. Raises `ConflictError`, and does nothing, if a later one stands on it."""
        with self._writing() as connection:
            undone = log.undo(connection, change)
        self._qa.refresh()
        return undone

    def changes(self, offset: int = 0, limit: int = 20) -> Page[Change]:
        """The log, newest first."""
        return self._page(select(changes).order_by(changes.c.id.desc()), log.change_of, offset, limit)

    def _set(self, group: int, action: Any, by: str | None, **values: Any) -> Change:
        edit = Edit()
        with self._writing() as connection:
            question = waiting_group(connection, group).question
            edit.set_group(connection, group, **values)
            return log.log(connection, edit, action, question, by, group)

    def _screen(self, record: Record, asked: Sequence[Question]) -> None:
        if not record.answer or len(record.answer) > MAX_ANSWER_CHARS:
            raise InputError(f"Write an answer of 1 to {MAX_ANSWER_CHARS:,} characters.")
        question = checked(Question(record.question, record.crop, record.region))
        if not self._verdict(record, ()).withheld:  # what may be used on an unknown crop may be used on any
            return
        for hosts in {reading.framed.frame.hosts for reading in self._read([question, *asked])}:
            if (verdict := self._verdict(record, hosts)).withheld:
                raise InputError(f"The safety screen withholds this answer. {verdict.detail} Reword it.")

    def _reach(self, asked: Sequence[Question], record: Record, edit: Edit, change: Change) -> None:
        """Store a copy under each wording that would not find the record, such as one that an expert merged in."""
        replies = zip(asked, self._qa.ask_many(asked), strict=True)
        missed = [question for question, reply in replies if not reply.answer or reply.answer.id != record.id]
        missed = [question for question in missed if (question.text, question.crop) != (record.question, record.crop)]
        if not missed:
            return
        with self._writing() as connection:
            stored = by_ids(connection, [record.id]).get(record.id)
            if stored is None or stored.record != record:
                return
            for number, question in enumerate(missed, 2):
                copy = replace(record, id=f"{record.id}.{number}", question=question.text, crop=question.crop)
                edit.put_record(connection, copy.id, copy)
            log.amend(connection, change.id, edit)
        self._qa.refresh()


def _copies(connection: Connection, id_: str) -> list[Record]:
    """The other records that hold the same expert's answer."""
    if not id_.startswith(_EXPERT_ID):
        return []
    first = id_.partition(".")[0]
    family = (records.c.id == first) | records.c.id.startswith(f"{first}.", autoescape=True)
    near = records.c.id.between(first, f"{first}z")  # LIKE alone would read the whole index
    ids = connection.scalars(select(records.c.id).where(near, family, records.c.id != id_)).all()
    return [stored.record for stored in by_ids(connection, ids).values()]
