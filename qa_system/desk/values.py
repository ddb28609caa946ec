"""What the desk's methods return. Farmers' words are as they were typed, so show them to experts only."""

import datetime
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from components.record import Record
from qa_system.reply import Answer

T = TypeVar("T")
State = Literal["waiting", "answered", "dismissed", "merged"]
Action = Literal["answer", "merge", "split", "dismiss", "prioritise", "correct", "retire"]
URGENT = 101
"""The priority of an animal's emergency: above any that the API lets an expert set."""


@dataclass(frozen=True)
class Page(Generic[T]):
    """`items` are those from `offset` on, of `total` in all."""

    items: list[T]
    total: int
    offset: int
    limit: int


@dataclass(frozen=True, slots=True)
class Group:
    """One item for an expert: `count` asks of one need, shown by its leader's `question`.

    `reason` is "no_match", "answer_withheld" or "second_opinion". `record` is the id of its answer.
    """

    id: int
    question: str
    crop: str | None
    count: int
    state: State
    reason: str
    priority: int
    first_asked: datetime.datetime
    last_asked: datetime.datetime
    record: str | None

    @property
    def urgent(self) -> bool:
        return self.priority >= URGENT


@dataclass(frozen=True, slots=True)
class Member:
    """One wording in a group, asked `count` times. New questions are compared with the members that lead."""

    id: int
    question: str
    crop: str | None
    region: str | None
    count: int
    leads: bool


@dataclass(frozen=True, slots=True)
class Ticket:
    """`question` is the asker's own, and `message` is in its language."""

    id: str
    status: Literal["waiting", "answered", "dismissed"]
    question: str
    message: str
    answer: Answer | None
    language: str


@dataclass(frozen=True, slots=True)
class PastAnswer:
    """A record near a question. `same` says that the matcher takes them for one need; `withheld` is a reason code."""

    record: Record
    score: float
    same: bool
    withheld: str | None


@dataclass(frozen=True, slots=True)
class Duplicate:
    """A record, or a waiting group, with the same need as a question."""

    kind: Literal["record", "group"]
    id: str
    question: str
    crop: str | None
    score: float
    reason: str


@dataclass(frozen=True, slots=True)
class Withheld:
    record: Record
    reason: str
    detail: str


@dataclass(frozen=True, slots=True)
class Votes:
    """`question` is one for which a visitor found the answer unhelpful."""

    record: Record
    up: int
    down: int
    question: str | None


@dataclass(frozen=True, slots=True)
class Change:
    """A line of the log. `group` and `record` name what it made or changed."""

    id: int
    action: Action
    summary: str
    by: str | None
    at: datetime.datetime
    group: int | None
    record: str | None
    undone: bool


@dataclass(frozen=True, slots=True)
class Day:
    """The chat's and the API's asks on one day (UTC). `other` is off-topic, live data and emergencies."""

    day: datetime.date
    answered: int
    unanswered: int
    clarify: int
    other: int
    share: float | None
    """answered / (answered + unanswered)"""


@dataclass(frozen=True, slots=True)
class Figures:
    """`days` has the days with any ask, oldest first. `needs` are the most-asked waiting groups."""

    days: list[Day]
    needs: list[Group]
    waiting_groups: int
    waiting_questions: int
