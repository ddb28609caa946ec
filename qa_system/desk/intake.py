"""The farmers' side: asking, joining the queue, and collecting an answer."""

import logging
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, case, or_, select

from components.errors import InputError, NotFoundError, StorageError
from components.question import Question
from components.text import key_of, language_of, plain
from indexing.archive import by_ids
from indexing.files.cells import cell_text
from indexing.schema import groups, members, tickets
from qa_system.checking import checked
from qa_system.comparing import Reading
from qa_system.desk.base import DeskBase
from qa_system.desk.groups import SECOND_OPINION, new_group, recount, update_group
from qa_system.desk.leaders import store_readings
from qa_system.desk.tally import UNANSWERED, now
from qa_system.desk.values import URGENT, Ticket
from qa_system.home import Engine
from qa_system.messages import message, with_vet
from qa_system.reply import Answer, Reply
from qa_system.responder import answer_of

MemberRow = Row[*tuple[Any, ...]]
_MEMBERS = select(members.c.id, members.c.group_id, members.c.reason, groups.c.state, groups.c.record).join(
    groups, groups.c.id == members.c.group_id
)
logger = logging.getLogger("agriqa")


class Intake(DeskBase):
    def ask(
        self, question: str, crop: str | None = None, region: str | None = None, visitor: str | None = None
    ) -> Reply:
        """As `QASystem.ask`, but a question that lacks an answer joins the queue, and its reply has a `ticket`.

        An animal's emergency joins it at the top, answered or not.
        `visitor` is any id of the asker. One who repeats a waiting question keeps their ticket, and counts once.
        """
        return self.ask_many([Question(question, crop, region)], visitor)[0]

    def ask_many(self, questions: Sequence[Question], visitor: str | None = None, queue: bool = True) -> list[Reply]:
        """Without `queue`, the limits apply but nothing is stored or counted."""
        if not queue:
            return self._replies(questions)
        replies = self._replies(questions)
        try:
            for place, reply in self._queue(questions, replies, visitor, priority=0, answered_too=False):
                replies[place] = reply
        except StorageError as error:  # a full disk must not stop the replies
            logger.warning("%s", error)
        for reply in replies:
            self._tally.count(reply)
        return replies

    def ask_expert(
        self,
        question: str,
        crop: str | None = None,
        region: str | None = None,
        visitor: str | None = None,
        priority: int = 0,
    ) -> Reply:
        """Queue a question even if the archive answers it. Groups of a higher `priority` are listed first.

        The reply has no `ticket` if it asks back, or if the question is off-topic, live data or a person's emergency.
        """
        return self.ask_expert_many([Question(question, crop, region)], visitor, priority)[0]

    def ask_expert_many(
        self, questions: Sequence[Question], visitor: str | None = None, priority: int = 0
    ) -> list[Reply]:
        """Replies in order, several times quicker than one by one."""
        replies = self._replies(questions)
        queued = dict(self._queue(questions, replies, visitor, priority, answered_too=True))
        return [queued.get(place, reply) for place, reply in enumerate(replies)]

    def ticket(self, ticket: str) -> Ticket:
        """Where a question stands, with its answer once there is one. Raises `NotFoundError`."""
        query = _MEMBERS.add_columns(tickets.c.question, tickets.c.crop, tickets.c.region)
        query = query.join(tickets, tickets.c.member == members.c.id).where(tickets.c.id == cell_text(ticket))
        with self._database.reading() as connection:
            row = connection.execute(query).first()
        if row is None:
            raise NotFoundError("No question has this ticket. Check that it was copied whole.")
        asked, language = Question(row.question, row.crop, row.region), language_of(row.question)
        answer = self._experts_answer(asked, row.record) if row.record else None
        if answer is None and row.reason != SECOND_OPINION:
            answer = next(self._qa.ask_many([asked])).answer
        if answer is None and row.state == "answered":
            self._reopen(row)
        status: Any = "answered" if answer else "dismissed" if row.state == "dismissed" else "waiting"
        return Ticket(cell_text(ticket), status, row.question, message(f"ticket_{status}", language), answer, language)

    def _replies(self, questions: Sequence[Question]) -> list[Reply]:
        self._qa.access.check_batch(len(questions))
        for number, question in enumerate(questions, 1):
            try:
                self._qa.access.check_question(question.text)
                checked(question)
            except InputError as error:
                raise InputError(f"Question {number}: {error}" if len(questions) > 1 else str(error)) from error
        return list(self._qa.ask_many(questions))

    def _experts_answer(self, asked: Question, record: str) -> Answer | None:
        """Screened now, and for this asker's crop: a ban or a deadline may have come since it was written."""
        with self._database.reading() as connection:
            stored = by_ids(connection, [record]).get(record)
        if stored is None:
            return None
        [reading] = self._read([asked])
        verdict = self._verdict(stored.record, reading.framed.frame.hosts)
        return None if verdict.withheld else answer_of(asked, reading.framed.frame, stored, verdict)

    def _reopen(self, member: MemberRow) -> None:
        with self._writing() as connection:
            unchanged = (groups.c.id == member.group_id, groups.c.state == "answered", groups.c.record == member.record)
            connection.execute(groups.update().where(*unchanged).values(state="waiting", record=None))

    def _queue(
        self,
        questions: Sequence[Question],
        replies: Sequence[Reply],
        visitor: str | None,
        priority: int,
        answered_too: bool,
    ) -> Iterator[tuple[int, Reply]]:
        """Queues the questions that should wait, and gives their places with their new replies."""
        joining = {
            at: _cleaned(questions[at])
            for at, reply in enumerate(replies)
            if reply.reason in UNANSWERED or reply.urgent or (answered_too and reply.answer)
        }
        if not joining:
            return
        with self._database.reading() as connection:
            new = {at: asked for at, asked in joining.items() if not _twin(connection, asked, _reason(replies[at]))}
        engine = self._qa.ready()
        readings = dict(zip(new, self._read(list(new.values()), engine), strict=True))
        if readings:
            self.prepare(engine)
        for at, asked in joining.items():
            yield at, self._queued(engine, asked, readings.get(at), replies[at], visitor, priority)

    def _queued(
        self, engine: Engine, asked: Question, reading: Reading | None, reply: Reply, visitor: str | None, priority: int
    ) -> Reply:
        reason, priority = _reason(reply), max(priority, URGENT) if reply.urgent else priority
        # Matching inside the transaction keeps two who ask at once from starting two groups.
        with self._writing() as connection:
            member = _twin(connection, asked, reason) or self._new_member(connection, engine, asked, reading, reason)
            ticket = _issue(connection, member, asked, reason, visitor, priority)
        if member.record:  # an expert has answered this group, but the index is a moment behind or missed it
            if answer := self._experts_answer(asked, member.record):
                # The match with the leader reached the threshold, or an expert made it.
                text = with_vet(message("matched", reply.language), reply.language, reply.urgent)
                sure = engine.reader.calibration.threshold
                return replace(
                    reply, status="answered", reason="matched", message=text, answer=answer, confidence=sure, related=[]
                )
            self._reopen(member)
        text = message("queued" if reply.answer else "unanswered_queued", reply.language)
        text = reply.message if reply.status == "clarify" else with_vet(text, reply.language, reply.urgent)
        return replace(reply, ticket=ticket, message=text)

    def _new_member(
        self, connection: Connection, engine: Engine, asked: Question, reading: Reading | None, reason: str
    ) -> MemberRow:
        reading = reading or self._read([asked], engine)[0]
        matched = [member for member, _ in self._leaders(engine).matches(connection, engine, reading)]
        found = connection.execute(_MEMBERS.where(members.c.id.in_(matched), _is_open(reason))).all()
        leader = min(found, key=lambda row: matched.index(row.id), default=None)
        group = leader.group_id if leader else new_group(connection, reason)
        values = {"question": asked.text, "crop": asked.crop, "region": asked.region, "key": _key(asked)}
        insert = members.insert().values(
            group_id=group, follows=leader and leader.id, reason=reason, asks=0, first_asked=now(), last_asked=now()
        )
        member = connection.execute(insert.values(values).returning(members.c.id)).scalar_one()
        if leader is None:
            recount(connection, group)
            store_readings(connection, engine, {member: reading})
        return connection.execute(_MEMBERS.where(members.c.id == member)).one()


def _reason(reply: Reply) -> str:
    return SECOND_OPINION if reply.answer else reply.reason if reply.reason in UNANSWERED else "no_match"


def _cleaned(asked: Question) -> Question:
    return Question(cell_text(asked.text), cell_text(asked.crop) or None, cell_text(asked.region) or None)


def _key(asked: Question) -> int:
    return key_of(plain(asked.text), plain(asked.crop or ""))


def _is_open(reason: str) -> Any:
    waiting = groups.c.state == "waiting"
    return waiting if reason == SECOND_OPINION else or_(waiting, groups.c.record.is_not(None))


def _twin(connection: Connection, asked: Question, reason: str) -> MemberRow | None:
    """The same words go where they went before, so an expert's split holds."""
    query = _MEMBERS.where(members.c.key == _key(asked), _is_open(reason))
    return connection.execute(query.order_by(members.c.id.desc()).limit(1)).first()


def _issue(
    connection: Connection,
    member: MemberRow,
    asked: Question,
    reason: str,
    visitor: str | None,
    priority: int,
) -> str:
    who = None if visitor is None else key_of(visitor)
    theirs = select(tickets.c.id).where(tickets.c.member == member.id, tickets.c.visitor == who)
    held: str | None = None if who is None else connection.scalar(theirs)
    ticket, added = held or secrets.token_hex(12), int(held is None)
    if added:
        values = {"question": asked.text, "crop": asked.crop, "region": asked.region, "asked": now()}
        connection.execute(tickets.insert().values(id=ticket, member=member.id, visitor=who, **values))
    both = {"last_asked": now()} | ({"reason": reason} if reason == SECOND_OPINION else {})
    connection.execute(members.update().where(members.c.id == member.id).values(asks=members.c.asks + added, **both))
    highest = case((groups.c.priority < priority, priority), else_=groups.c.priority) if priority else groups.c.priority
    update_group(connection, member.group_id, size=groups.c.size + added, priority=highest, **both)
    return ticket
