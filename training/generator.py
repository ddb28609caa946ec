"""Labelled questions for the default models, made from the lexicon and the example questions (docs/lexicon.md)."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from components.frame import EMERGENCY, LIVE_ASPECTS, NO_ASPECT, OFF_TOPIC, VAGUE
from components.lexicon import HOST_TYPES, PROBLEM_TYPES, Concept, Lexicon
from components.models.tags import ASIDE
from components.models.tokens import hints_of, tokenise
from components.needs import ANIMAL_PROBLEM
from components.question import Span, Tokens
from components.tables import read_table, split_cell
from training.noise import invented_name, with_typos

EXAMPLES = Path(__file__).parent / "examples"
SLOT = re.compile(r"\{(!?)([a-z0-9-]+)\}")
# People mix their languages: English names in Hindi sentences most of all.
_BORROWED = {"en": ("hi_latn", 0.1), "hi_latn": ("en", 0.3), "hi": ("en", 0.03), "zh": ("zh", 0.0)}
_INVENTED, _HIDDEN, _STRAY, _PLURAL = 0.06, 0.1, 0.06, 0.35


class Template(NamedTuple):
    aspect: str
    topic: str
    language: str
    text: str


@dataclass(frozen=True)
class Example:
    text: str
    tokens: Tokens
    spans: tuple[Span, ...]
    category: str
    aspect: str
    topic: str
    need: tuple[str, ...]
    """Equal for two examples that ask the same thing, on whichever host."""


class _Part(NamedTuple):
    text: str
    concept: Concept | None = None
    aside: bool = False


def read_templates() -> list[Template]:
    rows = (row for path in sorted(EXAMPLES.glob("*.tsv")) for row in read_table(path, Template._fields))
    return [Template(*(row[name] for name in Template._fields)) for row in rows]


def read_context() -> list[dict[str, str]]:
    return list(read_table(EXAMPLES / "context.txt", ("place", "language", "text")))


def category_of(aspect: str, host_lineage: frozenset[str], animal: bool) -> str:
    """BERNN's seven classes follow from what is asked and of what."""
    if aspect in (NO_ASPECT, EMERGENCY):
        return OFF_TOPIC
    if aspect in LIVE_ASPECTS or aspect in ("scheme", "buy", "other"):
        return "technology consulting"
    if aspect == "harvest":
        return "processing"
    if host_lineage & {"fish", "shrimp"}:
        return "fishery"
    if "mushroom" in host_lineage:
        return "edible fungi"
    if animal or aspect in ("treatment", "feeding", "breeding", "housing"):
        return "breeding"
    return "disease and insects" if aspect in ("control", "weed") else "planting"


class Generator:
    """Fills templates with names, adds idle context and typos, and hides some names from the lexicon's hints."""

    def __init__(self, lexicon: Lexicon, seed: int = 0) -> None:
        self._lexicon, self.rng = lexicon, random.Random(seed)
        self._places = {
            row["language"]: split_cell(row["names"]) for row in read_table(EXAMPLES / "places.txt", ("names",))
        }
        self._context: dict[tuple[str, str], list[str]] = defaultdict(list)
        for row in read_context():
            self._context[row["place"], row["language"]].append(row["text"])
        self.fillers: dict[str, list[Concept]] = defaultdict(list)
        for concept in lexicon.concepts.values():
            lineage = lexicon.lineage(concept.id)
            for slot in sorted(lineage | (set() if ANIMAL_PROBLEM in lineage else {concept.type})):
                # A concept with many names is one that people often speak of.
                self.fillers[slot] += [concept] * min(-(-len(concept.names) // 5), 6)

    def examples(self, templates: list[Template], count: int) -> Iterator[Example]:
        """Go round the templates. Those that name a problem come more often, as they do in real questions."""
        named = [
            t for t in templates if any(slot in PROBLEM_TYPES | {ANIMAL_PROBLEM} for _, slot in SLOT.findall(t.text))
        ]
        pool = templates + 2 * named
        self.rng.shuffle(pool)
        for at in range(count):
            yield self.example(pool[at % len(pool)])

    def example(self, template: Template) -> Example:
        parts = list(self._parts(self._in_context(template), template.language))
        text = "".join(part.text for part in parts)
        tokens = tokenise(text, self._lexicon)
        spans = self._spans(parts, tokens)
        asked = [part.concept for part in parts if part.concept and not part.aside]
        host = next((concept for concept in asked if concept.type in HOST_TYPES), None)
        lineage = self._lexicon.lineage(host.id) if host else frozenset()
        topic = template.topic or next((concept.id for concept in asked if concept.type == "qualifier"), "")
        subjects = {concept.id for concept in asked if concept.type not in HOST_TYPES} | {topic}
        return Example(
            text,
            self.with_hidden_names(tokens),
            spans,
            category_of(template.aspect, lineage, host is not None and host.type == "animal"),
            template.aspect,
            "" if topic == VAGUE else topic,
            (template.aspect, *sorted(subjects - {""})),
        )

    def _in_context(self, template: Template) -> str:
        problem = template.aspect in ("control", "treatment")
        before = [self._fragment("before", template, 0.25), self._fragment("either", template, 0.1)]
        after = [self._fragment("either", template, 0.08), self._fragment("remedy", template, 0.3 if problem else 0)]
        pieces = [piece for piece in (*before, template.text, *after, self._fragment("after", template, 0.1)) if piece]
        joints = ("，", "。", "") if template.language == "zh" else (" ", " ", ", ", ". ")
        return "".join(piece + self.rng.choice(joints) for piece in pieces[:-1]) + pieces[-1]

    def _fragment(self, place: str, template: Template, chance: float) -> str:
        choices = self._context[place, template.language]
        idle_farming = template.aspect == NO_ASPECT and place == "either"
        return self.rng.choice(choices) if choices and not idle_farming and self.rng.random() < chance else ""

    def _parts(self, text: str, language: str) -> Iterator[_Part]:
        rng, at = self.rng, 0
        sloppiness = rng.choice((0.0, 0.0, 0.04, 0.15))
        for slot in SLOT.finditer(text):
            yield _Part(self._own_words(text[at : slot.start()], language, sloppiness))
            at = slot.end()
            filler, concept = self.fill(slot[2], language)
            yield _Part(with_typos(filler, sloppiness, rng), concept, bool(slot[1])) if concept else _Part(filler)
        yield _Part(self._own_words(text[at:], language, sloppiness))

    def fill(self, slot: str, language: str) -> tuple[str, Concept | None]:
        if slot == "n":
            return str(self.rng.choice((2, 3, 5, 10, 15, 25, 40, 60, 90))), None
        if slot == "place":
            return self.rng.choice(self._places[language]), None
        concept = self.rng.choice(self.fillers[slot])
        return self.name(concept, language), concept

    def _own_words(self, text: str, language: str, sloppiness: float) -> str:
        """Now and then with a stray word, which may look like a name: real questions have places and slips."""
        rng, pieces = self.rng, text.split(" ")
        if len(pieces) > 3 and rng.random() < _STRAY:
            name = self.name(rng.choice(self.fillers[rng.choice(("crop", "pest", "weed"))]), language).split()[0]
            stray = with_typos(name, 1.0, rng) if 3 < len(name) < 7 and name.isascii() else invented_name(name, rng)
            pieces.insert(rng.randrange(2, len(pieces) - 1), stray)
        return with_typos(" ".join(pieces), sloppiness, rng)

    def name(self, concept: Concept, language: str) -> str:
        rng = self.rng
        other, chance = _BORROWED[language]
        form = other if rng.random() < chance else language
        names = [name.text for name in concept.names if name.form == form] or [concept.label()]
        name = names[0] if rng.random() < 0.4 else rng.choice(names)
        if form == "en" and concept.type == "pest" and name[-1] not in "shxy" and rng.random() < _PLURAL:
            name += "s"  # the lexicon lists the singular, and farmers see many
        return invented_name(name, rng) if concept.type != "qualifier" and rng.random() < _INVENTED else name

    def _spans(self, parts: list[_Part], tokens: Tokens) -> tuple[Span, ...]:
        """The slots, and the clear names in the template's own words."""
        spans, end, in_slots = [], 0, set[int]()
        for part in parts:
            start, end = end, end + len(part.text)
            places = [at for at, word in enumerate(tokens.words) if start <= word.start < end] if part.concept else []
            in_slots.update(places)
            if places and part.concept and part.concept.type != "qualifier":
                spans.append(Span(places[0], places[-1], ASIDE if part.aside else part.concept.type))
        for match in tokens.matches:
            free = in_slots.isdisjoint(range(match.first, match.last + 1))
            if free and not match.weak and match.concept.type != "qualifier":
                spans.append(Span(match.first, match.last, match.concept.type))
        return tuple(sorted(spans))

    def with_hidden_names(self, tokens: Tokens) -> Tokens:
        """Hide names, and now and then the whole lexicon, so that the networks also learn to do without it."""
        blind = self.rng.random() < 0.05
        matches = [match for match in tokens.matches if not blind and self.rng.random() > _HIDDEN]
        glosses = [gloss for gloss in tokens.glosses if not blind and self.rng.random() > _HIDDEN / 2]
        return tokens._replace(hints=hints_of(len(tokens.words), matches, glosses, self._lexicon))
