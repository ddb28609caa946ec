"""The scheme of animal-health questions, and the question words that its classifier attends to."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from components.question import Ranked, Tokens
from components.tables import read_table
from components.text import plain

_DATA = Path(__file__).parent / "data"
_URGENT = 0.4
"""Below a half, since a missed emergency costs more than a needless call."""


class Subclass(NamedTuple):
    """A row of data/health.tsv."""

    wants: str
    urgent: bool


_ORDINARY = Subclass("", urgent=False)
"""Stands for a label of a user's own scheme."""


@cache
def subclasses() -> dict[str, Subclass]:
    rows = read_table(_DATA / "health.tsv", ("label",))
    return {row["label"]: Subclass(row["wants"], bool(row["urgent"])) for row in rows}


def class_of(label: str) -> str:
    return label.partition("/")[0]


def is_urgent(health: Ranked) -> bool:
    return sum(chance for label, chance in health if subclasses().get(label, _ORDINARY).urgent) >= _URGENT


def wanted(health: Ranked) -> str:
    """The kind of answer, such as "signs". Doubt counts for the empty kind, which is what to do for the animal."""
    chances: dict[str, float] = defaultdict(float)
    for label, chance in health:
        chances[subclasses().get(label, _ORDINARY).wants] += chance
    return next((wants for wants, chance in chances.items() if chance > 0.5), "")


@cache
def _question_words() -> dict[str, list[list[str]]]:
    """The phrases that start with each word."""
    phrases = defaultdict(list)
    for path in sorted((_DATA / "question-words").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if not line.startswith("#") and (phrase := plain(line).split()):
                phrases[phrase[0]].append(phrase)
    return dict(phrases)


def with_question_words(tokens: Tokens) -> Tokens:
    """The hints get one more column, which is 1 on a question word."""
    texts = [word.text for word in tokens.words]
    marks = np.zeros(len(texts), np.int64)
    for at, text in enumerate(texts):
        for phrase in _question_words().get(text, ()):
            if texts[at : at + len(phrase)] == phrase:
                marks[at : at + len(phrase)] = 1
    return tokens._replace(hints=np.column_stack([tokens.hints, marks]))
