"""Reading questions and comparing them, with no archive involved."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import NamedTuple

from components.framer import frame_of
from components.lexicon import Lexicon
from components.matching import Calibration, Framed, Judgement, judge
from components.pipelines import Models, reading_pipeline, run_pipeline
from components.question import Floats, Question
from components.text import plain


class Reading(NamedTuple):
    """A question as the models read it, whichever branch it took."""

    question: Question
    framed: Framed
    vector: Floats


@dataclass(frozen=True, slots=True)
class Comparison:
    """`score` is the probability that one answer serves both questions; `reason` is a stable code."""

    same: bool
    score: float
    reason: str


class Reader:
    def __init__(self, models: Models, calibration: Calibration) -> None:
        self._pipeline = reading_pipeline(models)
        self.calibration = calibration

    def read(self, questions: Sequence[Question], lexicon: Lexicon) -> list[Reading]:
        """Readings in order. Each distinct text is encoded once, however many crops it comes with."""
        plains = [plain(question.text) for question in questions]
        distinct = {key: Question(question.text) for key, question in zip(plains, questions, strict=True)}
        if not distinct:
            return []
        branches = run_pipeline(
            self._pipeline, {"preparer": {"questions": list(distinct.values()), "lexicon": lexicon}}
        )
        by_text = {q.text: q for outputs in branches.values() for branch in outputs.values() for q in branch}
        readings = []
        for key, asked in zip(plains, questions, strict=True):
            question = replace(by_text[distinct[key].text], crop=asked.crop, region=asked.region, encodings={})
            if question.vector is None:
                raise ValueError("The reading pipeline has no embedder.")
            readings.append(Reading(question, Framed(key, frame_of(question)), question.vector))
        return readings

    def for_duplicates(self) -> "Reader":
        """Sorting a file gives no advice, so a miss costs as much as a false match: the likelier verdict wins."""
        reader = copy(self)
        reader.calibration = replace(self.calibration, threshold=min(self.calibration.threshold, 0.5))
        return reader

    def judge(self, a: Framed, b: Framed, cosine: float, lexicon: Lexicon) -> Judgement:
        """As answering judges, but the same whichever question comes first."""
        there, back = judge(a, b, cosine, lexicon, self.calibration), judge(b, a, cosine, lexicon, self.calibration)
        if there.reason in ("same_words", "same_wording") or not (there.confidence and back.confidence):
            return min(there, back)
        return self.calibration.decide((there.confidence + back.confidence) / 2)

    def compare(self, a: Question, b: Question, lexicon: Lexicon) -> Comparison:
        first, second = self.read([a, b], lexicon)
        judgement = self.judge(first.framed, second.framed, float(first.vector @ second.vector), lexicon)
        return Comparison(judgement.same, round(judgement.confidence, 3), judgement.reason)
