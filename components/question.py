"""A question on its way through a pipeline."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from components.frame import Frame
from components.immutable import Immutable
from components.lexicon import Lexicon, Match
from components.text import Word

Floats = NDArray[np.float32]
Ids = NDArray[np.int64]
Ranked = tuple[tuple[str, float], ...]
"""The likeliest labels first, with their probabilities."""


class Tokens(NamedTuple):
    """A question's words, the names found among them, and for each word the ids of its pieces and lexicon hints."""

    words: list[Word]
    matches: list[Match]
    glosses: list[Match]
    pieces: Ids
    hints: Ids
    lexicon: Lexicon


class Encoding(NamedTuple):
    """An encoder's state for each word, and the mean of its last layer over the tokens."""

    states: Floats
    mean: Floats


class Span(NamedTuple):
    """What the extractor tagged on the words `first` to `last`, both included."""

    first: int
    last: int
    type: str


class Intent(NamedTuple):
    """The router's reading."""

    category: str
    aspects: Ranked
    topics: Ranked = ()
    unfamiliar: tuple[int, ...] = ()
    """The places of words that the router met in no training example."""

    @property
    def aspect(self) -> str:
        return self.aspects[0][0]


@dataclass(frozen=True, slots=True)
class Mention:
    """An entity, with offsets into the question as sent. An `aside` is named but not asked about."""

    start: int
    end: int
    type: str
    text: str
    concept: str
    aside: bool = False
    implied_host: str | None = None
    guess: bool = False
    """The name is unknown, or far from any spelling in the lexicon."""


@dataclass(frozen=True, slots=True)
class Entity:
    """`concept` is None for an amount, or a term that the lexicon lacks."""

    start: int
    end: int
    type: str
    text: str
    concept: str | None


@dataclass(frozen=True, slots=True, eq=False)
class Question(Immutable):
    """Each component returns a copy with its own part filled in. `place` restores a batch's order after routing."""

    text: str
    crop: str | None = None
    region: str | None = None
    place: int = 0
    tokens: Tokens | None = field(default=None, repr=False)
    encodings: Mapping[str, Encoding] = field(default_factory=dict, repr=False)
    vector: Floats | None = field(default=None, repr=False)
    spans: tuple[Span, ...] | None = None
    mentions: tuple[Mention, ...] = ()
    intent: Intent | None = None
    health: Ranked = ()
    frame: Frame | None = None
