"""The relation classifier as a Haystack component."""

from dataclasses import replace
from typing import NamedTuple

from haystack import component

from components.facts.pairs import Pair, marked, pairs_of, with_amounts
from components.linker import further_entities
from components.models.head import ModelComponent, tokens_of
from components.question import Entity, Mention, Question

THRESHOLD = 0.5


class Reading(NamedTuple):
    """A sentence's entities, amounts among them, and each pair that it relates, with the probability.

    `further` holds the entities that take no part in a relation: a pointer network's nested ones, and its own types.
    """

    mentions: tuple[Mention, ...]
    relations: list[tuple[Pair, float]]
    further: list[Entity]


@component
class RelationClassifier(ModelComponent):
    """Relates the entities that `ConceptLinker` found. Each `Question` holds one sentence.

    >>> [reading] = RelationClassifier(folder).run(linked)["readings"]  # "Neem oil controls aphids on okra."
    >>> [(pair.head.text, pair.relation, pair.tail.text) for pair, _ in reading.relations]
    [('aphids', 'host', 'okra'), ('Neem oil', 'remedy', 'aphids')]
    """

    kind = "relations"

    @component.output_types(readings=list[Reading])
    def run(self, questions: list[Question]) -> dict[str, list[Reading]]:
        readings = [Reading(with_amounts(q.text, q.mentions), [], further_entities(q)) for q in questions]
        asked: list[tuple[Reading, Pair]] = []
        shown = []
        for question, reading in zip(self.head().encode(questions), readings, strict=True):
            tokens = tokens_of(question)
            for pair in pairs_of(reading.mentions):
                asked.append((reading, pair))
                shown.append(replace(question, tokens=tokens._replace(hints=marked(tokens, reading.mentions, pair))))
        scored = self.head().run(shown, lambda outputs: outputs[0].tolist())
        for (reading, pair), (_, probability) in zip(asked, scored, strict=True):
            if probability >= THRESHOLD:
                reading.relations.append((pair, probability))
        return {"readings": readings}
