"""The facade that every way in calls."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from components.errors import InputError
from components.frame import NO_ASPECT, OFF_TOPIC
from components.pipelines import Models, run_pipeline
from components.question import Question
from components.record import Record
from indexing import exporter, gate
from indexing.facts import count_facts
from indexing.files import ReadOptions, RecordFile, Reject
from indexing.importer import ImportReport, batched, write_records
from indexing.web.site import Limits
from qa_system.checking import checked
from qa_system.coalescing import Coalescer
from qa_system.comparing import Comparison
from qa_system.facts import Facts
from qa_system.grouping import Grouped, group_file
from qa_system.home import Engine, OpenHome
from qa_system.imports import Imports
from qa_system.reply import Intent, Reply
from qa_system.settings import Settings
from qa_system.sites import CrawlReport, crawl
from training import registry
from training.scoring import Score, read_queries, score_answers

if TYPE_CHECKING:
    from qa_system.access import Access
    from qa_system.desk import Desk
    from qa_system.media import Media
    from qa_system.suggestions import Suggestions

_BATCH = 256
_FIRST_ASK = Question("aphids on my mustard")


def default_models(settings: Settings | None = None) -> Models:
    """The folders of the default models, for use in a pipeline of your own. The first call fits them."""
    settings = settings or Settings.load()
    return registry.default_models(settings.encoder, settings.cache)


def _question_in(row: Record | Reject, crop: str | None, region: str | None) -> Question | Reply:
    try:
        if isinstance(row, Reject):
            raise InputError(f"Row {row.row}: {row.reason}.")
        return checked(Question(row.question, row.crop or crop, row.region or region))
    except InputError as error:
        return Reply("unanswered", "bad_question", str(error), None, 0.0, Intent(OFF_TOPIC, NO_ASPECT), [])


class QASystem(OpenHome):
    """Answers questions from the archive in a home folder. Safe to share between threads.

    >>> with QASystem("my-home") as qa:
    ...     qa.ask("aphids on my mustard").status
    'answered'
    """

    def __init__(self, home: str | Path | None = None, **settings: Any) -> None:
        """Keyword arguments are those of `Settings`. The models load on first use."""
        super().__init__(Settings.load(home=home, **settings))
        self._coalesced = Coalescer(self._replies)

    def ask(self, question: str, crop: str | None = None, region: str | None = None) -> Reply:
        return next(self.ask_many([Question(question, crop, region)]))

    def ask_many(self, questions: Iterable[Question]) -> Iterator[Reply]:
        """Replies in order, several times quicker than one by one."""
        for batch in batched(questions, _BATCH):
            usable = list(map(checked, batch))
            yield from [self._coalesced(usable[0])] if len(usable) == 1 else self._replies(usable)

    def ask_file(
        self, path: str | Path, options: ReadOptions | None = None, crop: str | None = None, region: str | None = None
    ) -> Iterator[Reply]:
        """A reply for each row, in order. A row that holds no usable question gets the reason "bad_question"."""
        for rows in batched(RecordFile(Path(path), options or ReadOptions(), needs_answer=False), _BATCH):
            items = [_question_in(row, crop, region) for row in rows]
            replies = self.ask_many(item for item in items if isinstance(item, Question))
            yield from (next(replies) if isinstance(item, Question) else item for item in items)

    def compare(self, a: str, b: str, crop: str | None = None) -> Comparison:
        """Whether one answer would serve both questions. `crop` is for a question that names none."""
        first, second = checked(Question(a, crop)), checked(Question(b, crop))
        return self.engine.reader.for_duplicates().compare(first, second, self.engine.store.lexicon)

    def dedup(
        self, path: str | Path, options: ReadOptions | None = None, output: str | Path | None = None
    ) -> list[Grouped]:
        """Every row of a file of questions, in order, with its group; also written to `output`. Nothing is stored."""
        return group_file(Path(path), options or ReadOptions(), output, self.engine.reader, self.engine.store.lexicon)

    def evaluate(self, path: str | Path) -> dict[str, Score]:
        """Precision and recall on a file of labelled questions, over all and for each kind."""
        queries = read_queries(Path(path))
        replies = self.ask_many(query.question for query in queries)
        return score_answers(queries, (reply.answer.id if reply.answer else None for reply in replies))

    def import_files(self, paths: Sequence[str | Path], options: ReadOptions | None = None) -> ImportReport:
        """Add or update the records of files and folders. They can be asked for when this returns."""
        return self.imports.add_files(paths, options or ReadOptions())

    def crawl(
        self, url: str, limits: Limits | None = None, rules: str | Path | None = None, extract: bool = False
    ) -> CrawlReport:
        """Add a website's questions and facts. Calling it again resumes, or takes in what changed."""
        return crawl(self, url, limits or Limits(), rules, extract)

    @cached_property
    def facts(self) -> Facts:
        """Extracts facts from running text, and saves them."""
        return Facts(self)

    @cached_property
    def imports(self) -> Imports:
        """Previews, lists and undoes imports."""
        return Imports(self)

    def add(self, records: Sequence[Record]) -> ImportReport:
        """Add or update records by id. They can be asked for when this returns."""
        engine, before = self.engine, self.archive.revision()
        report = write_records(self.archive, records)
        self.refresh()
        return replace(report, withheld=gate.withheld_counts(engine.store, after=before))

    def export(self, path: str | Path) -> int:
        """Write every record but the samples as CSV, Excel or JSON Lines, and count them. Nothing is masked."""
        return exporter.export(self.archive, Path(path))

    def withheld(self, reason: str | None = None) -> Iterator[tuple[Record, str, str]]:
        """The records whose answers are not served, each with the reason and a detail. Nothing is masked."""
        items = (item for item in gate.withheld(self.ready().store) if reason in (None, item.reason))
        for batch in batched(items, 1_000):
            stored = self.archive.fetch([item.record for item in batch])
            yield from ((stored[item.record].record, item.reason, item.detail) for item in batch)

    def status(self) -> dict[str, Any]:
        """Loads no model."""
        records, samples = self.archive.counts()
        facts = count_facts(self.archive)
        return {
            "records": records - facts,
            "facts": facts,
            "samples": samples,
            "home": str(self.home),
            "encoder": self.settings.encoder,
            "country": self.settings.country or None,
        }

    @cached_property
    def desk(self) -> "Desk":
        """The experts' queue, tickets, votes and changes."""
        from qa_system.desk import Desk

        desk: Desk = self.__dict__.setdefault("desk", Desk(self))  # threads that race here must share one
        return desk

    @cached_property
    def suggestions(self) -> "Suggestions":
        """What a farmer may ask next."""
        from qa_system.suggestions import Suggestions

        suggestions: Suggestions = self.__dict__.setdefault("suggestions", Suggestions(self))
        return suggestions

    @cached_property
    def media(self) -> "Media":
        """Questions by voice and with a photo."""
        from qa_system.media import Media

        media: Media = self.__dict__.setdefault("media", Media(self))
        return media

    @cached_property
    def access(self) -> "Access":
        """The token and the limits of the API and the pages."""
        from qa_system.access import Access

        access: Access = self.__dict__.setdefault("access", Access(self.home, self.settings))
        return access

    def follow(self) -> None:
        super().follow()
        self.desk.prepare()
        self.suggestions.prepare()

    def close(self) -> None:
        if "desk" in self.__dict__:
            self.desk.close()
        super().close()

    def _before_activating(self, engine: Engine) -> None:
        self.desk.prepare(engine)

    def _before_serving(self, engine: Engine) -> None:
        self._replies([_FIRST_ASK], engine)  # it builds what is built on first use
        if "desk" in self.__dict__:
            self.desk.prepare(engine)

    def _replies(self, questions: Sequence[Question], engine: Engine | None = None) -> list[Reply]:
        engine = engine or self.ready()
        placed = [replace(question, place=place) for place, question in enumerate(questions)]
        inputs = {"preparer": {"questions": placed, "lexicon": engine.store.lexicon}}
        replies: list[Reply] = run_pipeline(engine.pipeline, inputs)["responder"]["replies"]
        return replies
