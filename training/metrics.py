"""Scores of classes, spans and pairs, with what a report shows of each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support, roc_curve

from training.labelled import Entity, Pair, Tagged

NOTHING = "(none)"
_WORST = 30


class ClassScore(NamedTuple):
    precision: float
    recall: float
    f1: float
    examples: int


class Mistake(NamedTuple):
    text: str
    expected: str
    predicted: str


@dataclass(frozen=True)
class Evaluation:
    """`score` runs from 0 to 1, over `count` cases. `confusion` has a row for each true label. `others` holds any
    further figures.
    """

    score: float
    count: int
    classes: dict[str, ClassScore] = field(default_factory=dict)
    labels: Sequence[str] = ()
    confusion: Any = None
    mistakes: Sequence[Mistake] = ()
    others: dict[str, float] = field(default_factory=dict)

    @property
    def noise(self) -> float:
        """The standard error of the score, taken as a proportion."""
        return math.sqrt(self.score * (1 - self.score) / max(self.count, 1))


def score_classes(
    texts: Sequence[str], expected: Sequence[str], predicted: Sequence[str], sureness: ArrayLike
) -> Evaluation:
    """Accuracy. The worst mistakes are the surest."""
    labels = sorted({*expected, *predicted})
    wrong = [at for at in np.argsort(sureness)[::-1] if expected[at] != predicted[at]]
    classes = _by_class(expected, predicted, labels)
    return Evaluation(
        1 - len(wrong) / len(texts),
        len(texts),
        classes,
        labels,
        confusion_matrix(expected, predicted, labels=[*labels, NOTHING])[:-1, :-1],
        [Mistake(texts[at], expected[at], predicted[at]) for at in wrong[:_WORST]],
        {"macro_f1": float(np.mean([score.f1 for score in classes.values()]))},
    )


def score_spans(rows: Sequence[Tagged], found: Sequence[Sequence[Entity]]) -> Evaluation:
    """F1 over exact offsets and types. The worst texts are those with the most spans missed or made up."""
    cases, faults = [], []
    for row, spans in zip(rows, found, strict=True):
        missed, extra = sorted({*row.entities} - {*spans}), sorted({*spans} - {*row.entities})
        if missed or extra:
            faults.append((len(missed + extra), Mistake(row.text, _listed(row, missed), _listed(row, extra))))
        cases += [(span.type, span.type) for span in {*spans} & {*row.entities}]
        for span in missed:
            twin = next((other for other in extra if other[:2] == span[:2]), None)
            extra = [other for other in extra if other != twin]
            cases.append((span.type, twin.type if twin else NOTHING))
        cases += [(NOTHING, span.type) for span in extra]
    if not cases:
        return Evaluation(0.0, 0)
    expected, predicted = zip(*cases, strict=True)
    types = sorted({*expected, *predicted} - {NOTHING})
    precision, recall, f1, _ = precision_recall_fscore_support(
        expected, predicted, labels=types, average="micro", zero_division=0
    )
    return Evaluation(
        float(f1),
        len(cases),
        _by_class(expected, predicted, types),
        [*types, NOTHING],
        confusion_matrix(expected, predicted, labels=[*types, NOTHING]),
        [mistake for _, mistake in sorted(faults, reverse=True)[:_WORST]],
        {"precision": float(precision), "recall": float(recall)} | _nested_recall(rows, found),
    )


def score_pairs(pairs: Sequence[Pair], similarities: ArrayLike, threshold: float) -> Evaluation:
    """Accuracy of calling pairs the same from a threshold up."""
    names, margins = ("different", "same"), np.asarray(similarities) - threshold
    texts, expected = [f"{pair.a} | {pair.b}" for pair in pairs], [names[pair.same] for pair in pairs]
    return score_classes(texts, expected, [names[bool(margin >= 0)] for margin in margins], abs(margins))


def best_threshold(same: Sequence[bool], similarities: ArrayLike) -> float:
    """The similarity from which calling pairs the same is right most often: midway between its two neighbours."""
    if len(set(same)) < 2:
        return float(np.median(np.asarray(similarities)))
    false, true, thresholds = roc_curve(same, similarities, drop_intermediate=False)
    best = 1 + int(np.argmax((true * sum(same) - false * (len(same) - sum(same)))[1:]))
    return float(thresholds[best : best + 2].mean())


def _nested_recall(rows: Sequence[Tagged], found: Sequence[Sequence[Entity]]) -> dict[str, float]:
    """Recall on the spans that hold another or lie inside one, if there are any."""
    hits = [
        span in spans
        for row, spans in zip(rows, found, strict=True)
        for span in row.entities
        if any(other != span and (other.start - span.start) * (other.end - span.end) <= 0 for other in row.entities)
    ]
    return {"nested_recall": float(np.mean(hits))} if hits else {}


def _by_class(expected: Sequence[str], predicted: Sequence[str], labels: Sequence[str]) -> dict[str, ClassScore]:
    columns = precision_recall_fscore_support(expected, predicted, labels=labels, zero_division=0)
    return {
        label: ClassScore(float(p), float(r), float(f), int(n))
        for label, p, r, f, n in zip(labels, *columns, strict=True)
    }


def _listed(row: Tagged, spans: Sequence[Entity]) -> str:
    return ", ".join(f"{row.text[span.start : span.end]} [{span.type}]" for span in spans)
