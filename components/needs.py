"""The readings of what a question needs: the router's aspects and topics, held against the names in the text."""

from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from components.frame import UNKNOWN, Need, aspect_named
from components.health import wanted
from components.lexicon import PROBLEM_TYPES, Concept, Lexicon
from components.models.head import tokens_of
from components.question import Intent, Mention, Question
from components.tables import read_table, split_cell

ANIMAL_PROBLEM = "animal-problem"
_NUTRIENT = "fertilizer"
_READINGS = 4
_NEGLIGIBLE = 0.03
# How much a reading is discounted.
_MISFIT = 0.15  # its topic cannot go with its aspect or its host
_IGNORES_NAME = 0.08  # it leaves out a pest or disease that the text names
_IGNORES_SIGN = 0.4  # it leaves out a symptom that the text names
_UNSPOKEN = 0.2  # it adds a qualifier that the text does not name: real questions have fewer than the examples


@cache
def _on_host() -> dict[str, list[tuple[frozenset[str], str]]]:
    rules: dict[str, list[tuple[frozenset[str], str]]] = {}
    for row in read_table(Path(__file__).parent / "data" / "on-host.tsv", ("host", "said", "means")):
        for said in split_cell(row["said"]):
            rules.setdefault(said, []).append((frozenset(split_cell(row["host"])), row["means"]))
    return rules


@cache
def _general_words() -> frozenset[str]:
    return frozenset(row["id"] for row in read_table(Path(__file__).parent / "data" / "general-words.txt", ("id",)))


def narrowest(concepts: Iterable[str], lexicon: Lexicon) -> set[str]:
    """Drop each concept that another one implies: "sucking pests like aphids" is about aphids."""
    kept = set(concepts)
    if len(kept) < 2:
        return kept
    return kept - {above for concept in kept for above in lexicon.lineage(concept) if above != concept}


class NeedReader:
    """Reads one question, on its hosts."""

    def __init__(self, question: Question, hosts: Collection[str]) -> None:
        tokens = tokens_of(question)
        self._lexicon = lexicon = tokens.lexicon
        self._lineage = frozenset[str]().union(*map(lexicon.lineage, hosts))
        self._host_types = {lexicon.concepts[host].type for host in hosts if host in lexicon.concepts}
        fitting = [mention for mention in question.mentions if self._suits_host(mention.concept)]
        self._named = [mention for mention in fitting if not mention.aside]
        self._asides = [mention for mention in fitting if mention.aside and mention.type in PROBLEM_TYPES]
        self._qualifiers = [m for m in tokens.matches if m.concept.type == "qualifier"]
        self._everyday = {at for gloss in tokens.glosses for at in range(gloss.first, gloss.last + 1)}
        self._words = tokens.words
        self._wanted = wanted(question.health)
        self.signs = {g.concept.id for g in tokens.glosses if not g.concept.aspects} - _general_words()
        self._describes = bool(self.signs or (question.intent and question.intent.unfamiliar))

    def read(self, intent: Intent) -> tuple[Need, ...]:
        merged: dict[str, Need] = {}
        likely = [
            (topic, p) for topic, p in intent.topics if topic and (self._describes or not self._is_problem(topic))
        ]
        # What the router spreads thinly over many topics is doubt, and counts for none.
        topics = [*likely, ("", max(1 - sum(probability for _, probability in likely), 1e-3))]
        for aspect, aspect_probability in intent.aspects:
            for topic, topic_probability in topics:
                need = self._need(aspect, self._lexicon.concepts.get(topic))
                share = aspect_probability * topic_probability * need.probability
                old = merged.get(need.key)
                merged[need.key] = (old or need)._replace(probability=share + (old.probability if old else 0.0))
        ranked = sorted(merged.values(), key=lambda need: -need.probability)
        total = sum(need.probability for need in ranked)
        scaled = [need._replace(probability=round(need.probability / total, 3)) for need in ranked[:_READINGS]]
        return tuple(need for at, need in enumerate(scaled) if not at or need.probability > _NEGLIGIBLE)

    def unexplained(self, need: Need) -> set[str]:
        """What a reading leaves out: a problem named under another aspect, or a description that fits no problem."""
        types = aspect_named(need.aspect).subject_types
        ignored = {m.concept for m in self._named if m.type not in types and self._cost_of_ignoring(m) < 1}
        ignored |= {m.concept for m in self._named if m.type == "chemical" and m.concept not in need.subjects}
        return ignored | (self.signs if need.vague and len(self.signs) > 1 else set())

    def _need(self, aspect: str, topic: Concept | None) -> Need:
        spec = aspect_named(aspect)
        named = [mention for mention in self._named if mention.type in spec.subject_types]
        spoken = [match for match in self._qualifiers if aspect in match.concept.aspects]
        qualifiers = {match.concept.id for match in spoken if not match.weak}
        weight = min((self._cost_of_ignoring(m) for m in self._named if m.type not in spec.subject_types), default=1.0)
        types, described = {mention.concept: mention.type for mention in named}, False
        if topic is None:
            pass
        elif topic.type == "qualifier":
            if aspect not in topic.aspects:
                weight *= _MISFIT
            elif any(match.concept is topic for match in spoken):
                qualifiers.add(topic.id)
            elif not qualifiers and not (spec.needs_subject and types):
                qualifiers, weight = {topic.id}, weight * _UNSPOKEN
        elif topic.type not in spec.subject_types or not self._suits_host(topic.id):
            weight *= _MISFIT
        elif topic.id not in types and (types or not qualifiers):
            # A description sharpens a class, a symptom or an everyday word, but never overrules a name.
            problems = [mention for mention in named if mention.type in PROBLEM_TYPES]
            if all(self._is_loose(mention, topic) for mention in problems):
                types = {m.concept: m.type for m in named if m not in problems} | {topic.id: topic.type}
                described = True
        if spec.needs_subject and not (types or qualifiers):
            # Nothing else is asked about, so the aside is the question: "scab ruined my apples last year".
            types = {
                mention.concept: mention.type for mention in self._asides[:1] if mention.type in spec.subject_types
            }
            described = True
        subjects, family = self._subjects(types), spec.family
        if (
            subjects
            and family in ("fertilizer", "dose")
            and all(_NUTRIENT in self._lexicon.lineage(s) for s in subjects)
        ):
            # The dose of zinc, a spray of it and a lack of it have one answer.
            family, qualifiers = "fertilizer", qualifiers - {"deficiency", "foliar"}
        if self._wanted and family == "control" and (subjects or qualifiers):
            qualifiers.add(self._wanted)  # the signs of an animal's disease, its vaccine and its cure differ
        return Need(family, subjects, tuple(sorted(narrowest(qualifiers, self._lexicon))), weight, described)

    def _subjects(self, types: dict[str, str]) -> tuple[str, ...]:
        if any(type_ in ("pest", "disease") and not concept.startswith(UNKNOWN) for concept, type_ in types.items()):
            # Beside a known cause, a symptom only describes it, and a product is a detail.
            types = {concept: type_ for concept, type_ in types.items() if type_ not in ("symptom", "chemical")}
        meant = (
            next((means for hosts, means in _on_host().get(concept, ()) if hosts & self._lineage), concept)
            for concept in narrowest(types, self._lexicon)
        )
        return tuple(sorted(narrowest(meant, self._lexicon)))

    def _is_problem(self, concept_id: str) -> bool:
        concept = self._lexicon.concepts.get(concept_id)
        return concept is not None and concept.type in PROBLEM_TYPES

    def _suits_host(self, concept_id: str) -> bool:
        """Lice on a mustard plant are aphids, and a cow has no wilt."""
        concept = self._lexicon.concepts.get(concept_id)
        if concept is None or concept.type not in ("pest", "disease", "symptom") or len(self._host_types) != 1:
            return True
        lineage = self._lexicon.lineage(concept_id)
        if ANIMAL_PROBLEM in lineage:
            return "animal" in self._host_types
        return "crop" in self._host_types or concept.type != "symptom"

    def _is_loose(self, mention: Mention, topic: Concept) -> bool:
        if mention.concept in self._lexicon.lineage(topic.id) or mention.type == "symptom" or mention.guess:
            return True
        if topic.id in self._lexicon.lineage(mention.concept):
            return False
        places = (at for at, word in enumerate(self._words) if mention.start <= word.start < mention.end)
        return self._everyday.issuperset(places)

    @staticmethod
    def _cost_of_ignoring(mention: Mention) -> float:
        if mention.type not in PROBLEM_TYPES or mention.guess:
            return 1.0
        return _IGNORES_SIGN if mention.type == "symptom" else _IGNORES_NAME
