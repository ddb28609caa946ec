"""What a text states, as the paper's JSON records."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from components.facts.fact import Fact
from components.facts.relations import Reading
from components.frame import UNKNOWN
from components.question import Entity, Mention
from components.text import language_of

# For each relation: whether the head is the record's entity, and the attribute that the other side is a value of.
_RECORDED = {
    "host": (True, "hosts"),
    "remedy": (False, "control"),
    "soil": (True, "soil"),
    "price": (True, "price"),
    "quantity": (True, "quantity"),
}
_CHINESE = {"hosts": "寄主", "control": "防治", "soil": "土壤", "price": "价格", "quantity": "数量"}


@dataclass(frozen=True, slots=True)
class Relation:
    """`head` and `tail` are places in the list of entities."""

    type: str
    head: int
    tail: int
    confidence: float


@dataclass(frozen=True, slots=True)
class Statement:
    """What one sentence says of one entity: the paper's JSON record."""

    category: str
    entity: str
    attributes: dict[str, list[str]]
    sentence: str
    source: str | None

    def facts(self, known_hosts: set[str]) -> Iterator[Fact]:
        """A fact's value is the whole sentence: a remedy's name without its dose and its conditions is no advice."""
        crops = ", ".join(host for host in self.attributes.get("hosts", ()) if host in known_hosts) or None
        for name in self.attributes:
            label = _CHINESE[name] if language_of(self.sentence) == "zh" else name.capitalize()
            yield Fact(
                self.category, self.entity, label, self.sentence, crops, json.dumps(self.attributes, ensure_ascii=False)
            )


@dataclass
class Extraction:
    """Offsets are into the whole text."""

    source: str | None = None
    entities: list[Entity] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    records: list[Statement] = field(default_factory=list)

    def add(self, sentence: str, offset: int, reading: Reading) -> None:
        places = {mention: len(self.entities) + at for at, mention in enumerate(reading.mentions)}
        self.entities += [_entity(mention, offset) for mention in reading.mentions]
        self.entities += [
            replace(entity, start=entity.start + offset, end=entity.end + offset) for entity in reading.further
        ]
        stated: dict[tuple[str, str], dict[str, list[str]]] = {}
        for pair, confidence in sorted(reading.relations, key=lambda item: (item[0].head.start, item[0].tail.start)):
            self.relations.append(Relation(pair.relation, places[pair.head], places[pair.tail], round(confidence, 3)))
            of_head, attribute = _RECORDED[pair.relation]
            entity, value = (pair.head, pair.tail) if of_head else (pair.tail, pair.head)
            values = stated.setdefault((entity.type, entity.text), {}).setdefault(attribute, [])
            values += [value.text] * (value.text not in values)
        self.records += [Statement(*entity, values, sentence, self.source) for entity, values in stated.items()]

    def facts(self) -> Iterator[Fact]:
        """A host that is only the extractor's guess is no fact's crop, or the archive would learn it as one."""
        known = {entity.text for entity in self.entities if entity.concept}
        return (fact for record in self.records for fact in record.facts(known))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def _entity(mention: Mention, offset: int) -> Entity:
    concept = None if mention.concept.startswith(UNKNOWN) else mention.concept or None
    return Entity(mention.start + offset, mention.end + offset, mention.type, mention.text, concept)
