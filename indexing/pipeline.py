"""The indexing pipeline: screen answers -> distinct questions -> read each -> write."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from haystack import Pipeline, component

from components.answer_hosts import AnswerHosts
from components.frame import EMERGENCY
from components.framer import frame_of
from components.hosts import host_named
from components.immutable import Immutable
from components.lexicon import Lexicon
from components.pipelines import Models, reading_pipeline
from components.question import Question
from components.text import BREAK, key_of, language_of, plain, words
from indexing.archive import Stored
from indexing.catalogue import Entry, Point
from indexing.facts import fact_key, fact_point
from indexing.index import VERIFIED_SCALE
from indexing.store import Store


@dataclass(frozen=True)
class RecordBatch(Immutable):
    """Records on their way in. `crops` holds, for each question to be read, the crop cell of each of its new points."""

    records: tuple[Stored, ...]
    entries: tuple[Entry, ...] = ()
    crops: dict[str, dict[int, str | None]] | None = None


class _Answer(NamedTuple):
    plain: str
    key: int
    language: str
    hosts: str


@component
class AnswerReader:
    """Makes each record's entry: what the safety screen finds in its answer, and the point that it belongs to."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._read = lru_cache(maxsize=20_000)(self._read_answer)

    @component.output_types(batch=RecordBatch)
    def run(self, batch: RecordBatch) -> dict[str, RecordBatch]:
        entries = tuple(self._entry(stored) for stored in batch.records if not stored.deleted)
        return {"batch": replace(batch, entries=entries)}

    def _entry(self, stored: Stored) -> Entry:
        record, question = stored.record, plain(stored.record.question)
        # An expert's verified answer has a point of its own, which the index ranks first.
        point = key_of(question, host_named(record.crop, self.store.lexicon) or "", "verified" * record.verified)
        findings = self.store.screen.read(record.answer, record.date)
        answer = self._read("" if findings.useless else record.answer)
        empty = not (findings.useless or findings.advice or record.verified) and self.store.screen.adds_nothing(
            question, answer.plain
        )
        unusable = findings.useless or ("no_content" if empty else None)
        return Entry(
            fact_key(record.id) if record.entity else point,
            stored.key,
            stored.revision,
            unusable,
            Entry.rank_of(record.verified, record.date.toordinal() if record.date else 0),
            plain(record.region or ""),
            answer.language,
            answer.key,
            answer.hosts,
            findings.to_json(),
        )

    @cached_property
    def _hosts(self) -> AnswerHosts:
        return AnswerHosts(self.store.base_lexicon)

    def _read_answer(self, answer: str) -> _Answer:
        found = words(answer)
        text = " ".join(word.text for word in found if word.text != BREAK)
        return _Answer(text, key_of(text), language_of(answer), " ".join(self._hosts.named_in(found)))


@component
class DistinctQuestions:
    """Picks the questions that the models must read: each once, and none that is indexed or has no usable answer."""

    def __init__(self, store: Store) -> None:
        self.store = store

    @component.output_types(batch=RecordBatch, questions=list[Question], lexicon=Lexicon)
    def run(self, batch: RecordBatch) -> dict[str, RecordBatch | list[Question] | Lexicon]:
        records = {stored.key: stored.record for stored in batch.records}
        usable = {entry.point: records[entry.record] for entry in batch.entries if not entry.unusable}
        known = self.store.catalogue.searchable(usable.keys())
        texts: dict[str, str] = {}
        crops: dict[str, dict[int, str | None]] = {}
        for point, record in usable.items():
            if point not in known and not record.entity:
                crops.setdefault(texts.setdefault(plain(record.question), record.question), {})[point] = record.crop
        return {
            "batch": replace(batch, crops=crops),
            "questions": list(map(Question, crops)),
            "lexicon": self.store.lexicon,
        }


@component
class CatalogueWriter:
    """Frames each question for each of its crops, and writes points and entries in one transaction."""

    def __init__(self, store: Store) -> None:
        self.store = store

    @component.output_types(points=int)
    def run(
        self,
        batch: RecordBatch,
        questions: list[Question] | None = None,
        animal_health: list[Question] | None = None,
        off_topic: list[Question] | None = None,
        live_data: list[Question] | None = None,
        emergency: list[Question] | None = None,
    ) -> dict[str, int]:
        crops = batch.crops or {}
        verified = {entry.point for entry in batch.entries if entry.verified}
        points = [
            _point(point, replace(question, crop=crop), point in verified)
            for question in (*(questions or ()), *(animal_health or ()), *(off_topic or ()))
            for point, crop in crops[question.text].items()
        ]
        facts = {stored.key: stored.record for stored in batch.records if stored.record.entity}
        usable = (facts[entry.record] for entry in batch.entries if entry.record in facts and not entry.unusable)
        points += [fact_point(record, self.store.lexicon) for record in usable]
        branches = {"live_data": live_data or (), EMERGENCY: emergency or ()}
        barred = {
            point: why for why, branch in branches.items() for question in branch for point in crops[question.text]
        }
        entries = [
            e._replace(unusable=e.unusable or barred[e.point]) if e.point in barred else e for e in batch.entries
        ]
        self.store.catalogue.write([stored.key for stored in batch.records], entries, points)
        return {"points": len(points)}


def _point(key: int, question: Question, verified: bool) -> Point:
    vector = question.vector * VERIFIED_SCALE if verified and question.vector is not None else question.vector
    return Point(key, plain(question.text), frame_of(question).to_json(), vector)


def indexing_pipeline(models: Models, store: Store) -> Pipeline:
    """Run it with `{"answers": {"batch": RecordBatch(records)}}`."""
    pipeline = reading_pipeline(models)
    pipeline.add_component("answers", AnswerReader(store))
    pipeline.add_component("distinct", DistinctQuestions(store))
    pipeline.add_component("writer", CatalogueWriter(store))
    pipeline.connect("answers.batch", "distinct.batch")
    pipeline.connect("distinct.questions", "preparer.questions")
    pipeline.connect("distinct.lexicon", "preparer.lexicon")
    pipeline.connect("distinct.batch", "writer.batch")
    pipeline.connect("health.questions", "writer.animal_health")
    for branch in ("questions", "off_topic", "live_data", "emergency"):
        pipeline.connect(f"router.{branch}", f"writer.{branch}")
    return pipeline
