"""The frame: what a question is about, in terms that can be compared."""

import json
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from components.tables import read_table, split_cell

OFF_TOPIC = "off-topic"
NO_ASPECT = "none"
EMERGENCY = "emergency"
LIVE_ASPECTS = frozenset({"weather", "price"})
VAGUE = "vague"
UNKNOWN = "~"
"""Starts the id of a term that the lexicon lacks. The rest is the term's own spelling."""


@dataclass(frozen=True, slots=True)
class Aspect:
    """A row of data/aspects.tsv."""

    family: str
    subject_types: frozenset[str]
    needs_host: bool
    needs_subject: bool
    caution: str
    health: str = ""


@cache
def aspects() -> dict[str, Aspect]:
    return {
        row["aspect"]: Aspect(
            row["family"],
            frozenset(split_cell(row["subjects"])),
            bool(row["host"]),
            bool(row["subject"]),
            row["caution"],
            row["health"],
        )
        for row in read_table(Path(__file__).parent / "data" / "aspects.tsv", required=("aspect",))
    }


def aspect_named(name: str) -> Aspect:
    """A label from a user's own router has no row, and then every subject counts."""
    everything = frozenset({"pest", "disease", "weed", "symptom", "chemical", "variety", "soil"})
    return aspects().get(name) or Aspect(name, everything, needs_host=False, needs_subject=False, caution="")


class Need(NamedTuple):
    """One reading of a question, with its probability. `described` subjects were inferred, not named."""

    aspect: str
    subjects: tuple[str, ...]
    qualifiers: tuple[str, ...]
    probability: float = 1.0
    described: bool = False

    @property
    def key(self) -> str:
        """Equal for two needs that one answer serves, on the same host."""
        return f"{self.aspect}/{'+'.join(self.subjects + self.qualifiers)}"

    @property
    def parts(self) -> list[str]:
        """The keys of the single needs that an answer to this one also serves: aphids, of "aphids and thrips"."""
        if aspect_named(self.aspect).needs_subject:
            # "Vaccination against FMD" is no answer for an animal that has it, so the qualifiers stay.
            return [self._replace(subjects=(subject,)).key for subject in self.subjects if len(self.subjects) > 1]
        if len(self.subjects) + len(self.qualifiers) > 1:
            return [f"{self.aspect}/{concept}" for concept in self.subjects or self.qualifiers]
        return []

    @property
    def vague(self) -> bool:
        return not (self.subjects or self.qualifiers) and aspect_named(self.aspect).needs_subject


@dataclass(frozen=True, slots=True)
class Frame:
    """`needs` holds the likeliest reading first. `details` are the words that no part of the frame explains."""

    category: str
    aspect: str
    hosts: tuple[str, ...]
    host_named: bool
    needs: tuple[Need, ...]
    details: tuple[str, ...] = ()

    @property
    def host(self) -> str:
        """The hosts as one key; empty for none."""
        return "+".join(self.hosts)

    @property
    def known_host(self) -> str:
        """The same, without a host that is only the extractor's guess."""
        return "+".join(host for host in self.hosts if not (self.host_named and host.startswith(UNKNOWN)))

    @property
    def need(self) -> Need:
        return self.needs[0]

    def to_json(self) -> str:
        fields = [self.category, self.aspect, self.hosts, self.host_named, self.needs, self.details]
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))

    @staticmethod
    @lru_cache(maxsize=20_000)
    def from_json(text: str) -> "Frame":
        category, aspect, hosts, host_named, needs, details = json.loads(text)
        read = tuple(Need(need[0], tuple(need[1]), tuple(need[2]), *need[3:]) for need in needs)
        return Frame(category, aspect, tuple(hosts), host_named, read, tuple(details))
