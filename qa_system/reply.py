"""The reply, the same in Python, on the command line and over HTTP."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from components.immutable import Immutable
from components.question import Entity as Entity

Status = Literal["answered", "clarify", "unanswered"]


@dataclass(frozen=True, slots=True)
class Answer:
    """A stored answer, word for word but for personal details. Of `considered` answers, `agreeing` say the same."""

    id: str
    text: str
    question: str
    crop: str | None
    region: str | None
    source: str | None
    date: str | None
    cautions: list[str]
    verified: bool
    sample: bool
    agreeing: int
    considered: int


@dataclass(frozen=True, slots=True)
class Intent:
    """`health` is the "class/subclass" of a question on an animal's health or keeping."""

    category: str
    aspect: str
    health: str | None = None


@dataclass(frozen=True, slots=True)
class Related:
    """Asking `question` with `crop` gets its answer."""

    id: str
    question: str
    crop: str | None


@dataclass(frozen=True, slots=True)
class Reply(Immutable):
    """`crop` is the crop or animal that the question was taken to be about. `ticket` collects an expert's answer.

    `urgent` marks an animal's emergency. The message, and an answer's cautions, then start with "call a vet now".
    """

    status: Status
    reason: str
    message: str
    answer: Answer | None
    confidence: float
    intent: Intent
    entities: list[Entity]
    choices: list[str] = field(default_factory=list)
    related: list[Related] = field(default_factory=list)
    crop: str | None = None
    language: str = "en"
    ticket: str | None = None
    urgent: bool = False

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
