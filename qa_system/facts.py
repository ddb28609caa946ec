"""Facts from running text."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from haystack import Pipeline

from components.errors import InputError
from components.facts.extraction import Extraction
from components.facts.relations import RelationClassifier
from components.facts.sentences import sentences
from components.linker import ConceptLinker
from components.pipelines import chain, extractor_for, run_pipeline
from components.preparer import QuestionPreparer
from components.question import Question
from indexing.files.decoding import find_encoding, open_text
from indexing.files.formats import PAGE_SUFFIXES, reading
from indexing.files.options import ReadOptions
from indexing.importer import ImportReport, batched
from indexing.web.page import id_prefix, records_of
from indexing.web.saved import SavedPage
from training import registry

if TYPE_CHECKING:
    from qa_system.system import QASystem

_BATCH = 128
_MAX_SOURCE_CHARS = 2_000


class Facts:
    """`qa.facts`. The first use fits the pointer network and the relation classifier.

    >>> [record] = qa.facts.extract("Spray neem oil against aphids on okra.").records
    >>> record.entity, record.attributes
    ('aphids', {'control': ['neem oil'], 'hosts': ['okra']})
    """

    def __init__(self, qa: "QASystem") -> None:
        self._qa = qa
        self._pipelines: dict[str, Pipeline] = {}

    def extract(self, text: str, source: str | None = None) -> Extraction:
        """The entities, relations and records of a text of any length. Nothing is stored."""
        _check(text, source)
        extraction, engine = Extraction(source), self._qa.engine
        engine.store.follow()
        pipeline = self._pipeline(self._qa.models.spans())
        for spans in batched(sentences(text), _BATCH):
            questions = [Question(text[start:end]) for start, end in spans]
            found = run_pipeline(pipeline, {"preparer": {"questions": questions, "lexicon": engine.store.lexicon}})
            for question, (start, _), read in zip(questions, spans, found["relations"]["readings"], strict=True):
                extraction.add(question.text, start, read)
        return extraction

    def extract_file(self, path: str | Path, encoding: str | None = None, source: str | None = None) -> Extraction:
        """The same for a text file or a saved page. The source is the file's name, unless one is given."""
        path, options = Path(path), ReadOptions(encoding=encoding)
        if path.suffix.lower() in PAGE_SUFFIXES:
            return self.extract(SavedPage(path, options).read().prose, source or path.name)
        with reading(path), open_text(path, find_encoding(path, encoding)) as stream:
            text = stream.read()
        return self.extract(text, source or path.name)

    def save(self, extraction: Extraction) -> ImportReport:
        """Store the records as facts, in place of those that were saved under the same source before."""
        if not extraction.source:
            raise InputError("A fact is stored with its source. Name one, such as --source 'Mustard handbook, 2025'.")
        # Not the source alone, which may be the address of a crawled page with records of its own.
        origin, archive = f"extracted from {extraction.source}", self._qa.archive
        records = [replace(r, source=extraction.source) for r in records_of(extraction.facts(), origin).records]
        with self._qa.imports.running([origin]) as run:
            outcomes = [archive.write(batch, run.id) for batch in batched(records, 5_000)]
            removed = archive.withdraw(id_prefix(origin), {record.id for record in records}, run.id)
        return run.report(ImportReport.of(sum(outcomes, Counter()), removed=removed))

    @cached_property
    def model(self) -> str:
        """The folder of the relation classifier."""
        return registry.default_model("relations", self._qa.settings.encoder, self._qa.settings.cache)

    def _pipeline(self, extractor: str) -> Pipeline:
        if extractor not in self._pipelines:
            self._pipelines[extractor] = facts_pipeline(extractor, self.model)
        return self._pipelines[extractor]


def facts_pipeline(extractor: str, relations: str) -> Pipeline:
    return chain(
        preparer=QuestionPreparer(),
        extractor=extractor_for(extractor),
        linker=ConceptLinker(),
        relations=RelationClassifier(relations),
    )


def _check(text: str, source: str | None) -> None:
    if len(source or "") > _MAX_SOURCE_CHARS:
        raise InputError(
            f"The source is too long. Give a name or address of {_MAX_SOURCE_CHARS:,} characters or fewer."
        )
    try:
        binary = b"\0" in f"{text}{source}".encode()
    except UnicodeEncodeError:
        binary = True
    if binary:
        raise InputError("That is not plain Unicode text. Save or send it as UTF-8.")
