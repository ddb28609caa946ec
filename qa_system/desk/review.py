"""What experts read."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from sqlalchemy import Row, func, select

from components.matching import Judgement
from components.question import Question
from components.record import Record
from indexing import gate
from indexing.archive import stored_of
from indexing.files.cells import cell_text
from indexing.index import ANY, key_for
from indexing.schema import groups, members, records
from qa_system.checking import checked
from qa_system.comparing import Reading
from qa_system.desk.base import DeskBase, check_paging, stored_record
from qa_system.desk.groups import GROUPS, MOST_ASKED, SECOND_OPINION, find_group, group_of, members_of
from qa_system.desk.tally import now
from qa_system.desk.values import Duplicate, Figures, Group, Member, Page, PastAnswer, Withheld
from qa_system.desk.withholding import ByReason
from qa_system.home import Engine
from qa_system.retriever import look_up

_WAITING = groups.c.state == "waiting"
_QUEUE = select(groups.c.id).where(_WAITING)
_SETTLING_ROUNDS = 5
_ANSWERS_A_QUESTION = 8


class Review(DeskBase):
    def waiting(self, offset: int = 0, limit: int = 20, search: str = "") -> Page[Group]:
        """By priority, then the most asked. `search` keeps the groups in which a question has these letters."""
        query = _QUEUE.order_by(groups.c.priority.desc(), *MOST_ASKED)
        if text := cell_text(search):
            worded = members.alias()
            having = select(worded.c.group_id).where(worded.c.question.icontains(text, autoescape=True))
            query = query.where(groups.c.id.in_(having))
        return self._settled(query, offset, limit)

    def group(self, group: int) -> Group:
        with self._database.reading() as connection:
            return find_group(connection, group)

    def members(self, group: int, offset: int = 0, limit: int = 100) -> Page[Member]:
        """A group's distinct wordings, the earliest first."""
        query = select(members).where(members.c.group_id == self.group(group).id).order_by(members.c.id)
        return self._page(query, _member, offset, limit)

    def nearest(self, group: int, limit: int = 5) -> list[PastAnswer]:
        """Past answers on the group's crop, the likeliest first, and then the nearest in wording."""
        item = self.group(group)
        engine = self._qa.ready()
        [reading] = self._read([Question(item.question, item.crop)], engine)
        return [answer for answer, _ in _past_answers(engine, reading, limit)]

    def duplicates(self, question: str, crop: str | None = None, limit: int = 20) -> list[Duplicate]:
        """Stored questions and waiting groups with this question's need, the likeliest first. Queues nothing."""
        self._qa.access.check_question(question)
        engine = self._qa.ready()
        [reading] = self._read([checked(Question(question, crop))], engine)
        found = [
            Duplicate("record", past.record.id, past.record.question, past.record.crop, past.score, judgement.reason)
            for past, judgement in _past_answers(engine, reading, limit)
            if past.same
        ]
        self.prepare(engine)
        judged = dict(self._leaders(engine).known_matches(engine, reading))
        query = select(members).join(groups, groups.c.id == members.c.group_id).where(_WAITING)
        with self._database.reading() as connection:
            rows = connection.execute(query.where(members.c.id.in_(judged))).all()
        for row in {row.group_id: row for row in sorted(rows, key=lambda row: judged[row.id])}.values():
            score, reason = judged[row.id]
            found.append(Duplicate("group", str(row.group_id), row.question, row.crop, round(score, 3), reason))
        return sorted(found, key=lambda duplicate: -duplicate.score)[:limit]

    def record(self, record: str) -> Record:
        """Unmasked, and whether or not it is served. Raises `NotFoundError`."""
        with self._database.reading() as connection:
            return stored_record(connection, record).record

    def records(self, offset: int = 0, limit: int = 20, search: str = "") -> Page[Record]:
        """The archive, oldest first. `search` keeps the record with this id, and those whose text has these letters."""
        self._qa.ready()
        query = select(records).where(~records.c.deleted).order_by(records.c.key)
        if text := cell_text(search):
            asked, answered = (records.c[name].icontains(text, autoescape=True) for name in ("question", "answer"))
            query = query.where((records.c.id == text) | asked | answered)
        return self._page(query, lambda row: stored_of(row).record, offset, limit)

    def withheld(self, offset: int = 0, limit: int = 20, reason: str | None = None) -> Page[Withheld]:
        """Answers that are stored but not served, the dangerous first."""
        check_paging(offset, limit)
        lists = [items for why, items in self._by_reason().items() if reason in (None, why)]
        shown = list(islice(chain(*lists), offset, offset + limit))
        stored = self._qa.archive.fetch([item.record for item in shown])
        return Page([Withheld(stored[key].record, *why) for key, *why in shown], sum(map(len, lists)), offset, limit)

    def withheld_counts(self) -> dict[str, int]:
        """How many answers are withheld for each reason."""
        return {reason: len(items) for reason, items in self._by_reason().items()}

    def figures(self, days: int = 30, needs: int = 10) -> Figures:
        """For the charts: the share answered on each of the last `days`, and the most-asked waiting `needs`."""
        top = self._settled(_QUEUE.order_by(*MOST_ASKED), 0, needs)
        return Figures(self._tally.days(now().date() - datetime.timedelta(days - 1)), top.items, *self.backlog())

    def backlog(self) -> tuple[int, int]:
        """How many groups wait, and how many asks they hold."""
        with self._database.reading() as connection:
            count, asks = connection.execute(select(func.count(), func.sum(groups.c.size)).where(_WAITING)).one()
        return count, int(asks or 0)

    def _settled(self, query: Any, offset: int, limit: int) -> Page[Group]:
        """A page of groups, less those that records added since have answered."""
        page = self._groups(query, offset, limit)
        for _ in range(_SETTLING_ROUNDS):
            if not self._settle(page.items):
                break
            page = self._groups(query, offset, limit)
        return page

    def _groups(self, ids: Any, offset: int, limit: int) -> Page[Group]:
        """Ids alone are sorted and counted within the index. Joining first would visit every group's leader."""
        page: Page[Any] = self._page(ids, lambda row: row.id, offset, limit)
        with self._database.reading() as connection:
            found = {row.id: group_of(row) for row in connection.execute(GROUPS.where(groups.c.id.in_(page.items)))}
        return replace(page, items=[found[id_] for id_ in page.items])

    def _settle(self, shown: Sequence[Group]) -> bool:
        shown = [group for group in shown if group.reason != SECOND_OPINION]
        replies = self._qa.ask_many(Question(group.question, group.crop) for group in shown)
        settled = False
        for group in [group for group, reply in zip(shown, replies, strict=True) if reply.answer]:
            with self._database.reading() as connection:
                asked = [Question(row.question, row.crop) for row in members_of(connection, group.id)]
            if all(reply.answer for reply in self._qa.ask_many(asked)):
                with self._writing() as connection:
                    unchanged = groups.update().where(groups.c.id == group.id, _WAITING, groups.c.size == group.count)
                    connection.execute(unchanged.values(state="answered"))
                settled = True
        return settled

    def _by_reason(self) -> ByReason:
        return self._withholding.by_reason(self._qa.ready().store)


def _member(row: Row[Any]) -> Member:
    return Member(row.id, row.question, row.crop, row.region, row.asks, row.leads is not None)


def _past_answers(engine: Engine, reading: Reading, limit: int) -> list[tuple[PastAnswer, Judgement]]:
    """One record for each of the nearest stored questions: one that is served, where there is one."""
    store, frame, today = engine.store, reading.framed.frame, datetime.date.today()
    found = [
        *look_up(replace(reading.question, frame=frame), store.index.search, store.lexicon).candidates,
        *store.index.search(reading.vector, [key_for(frame.host, ANY)], limit),
    ] or store.index.search(reading.vector, [key_for(ANY, frame.need.key)], limit)
    judged = {c.point: (engine.reader.judge(reading.framed, c.framed, c.cosine, store.lexicon), c) for c in found}
    answers = []
    for judgement, near in sorted(judged.values(), key=lambda pair: (-pair[0].confidence, -pair[1].cosine))[:limit]:
        entries = store.catalogue.answers([near.point], "", _ANSWERS_A_QUESTION)
        verdicts = [(gate.verdict_on(store, e, near.framed.frame.hosts, today).withheld, e.record) for e in entries]
        if verdicts:
            withheld, key = min(verdicts, key=lambda pair: bool(pair[0]))
            record = store.archive.fetch([key])[key].record
            answers.append((PastAnswer(record, round(judgement.confidence, 3), judgement.same, withheld), judgement))
    return answers
