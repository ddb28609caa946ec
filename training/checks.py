"""Whether a set of models would answer as well as another, with no labels from the user."""

import random
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, islice

import numpy as np

from components.frame import NO_ASPECT
from components.hosts import host_named
from components.lexicon import HOST_TYPES, PROBLEM_TYPES
from components.matching import calibration_for, judge
from components.models.tokens import tokenise
from components.pipelines import Models
from components.question import Question
from components.text import plain
from training.archive_rows import Asked
from training.generator import Example, Generator, read_templates
from training.labelled import Pair, Tagged, entities_of
from training.metrics import Evaluation, best_threshold, score_classes, score_pairs, score_spans
from training.run import Home, Reading
from training.weak import answer_features, intent_of

CHECKED = 1_200
CHECK_SEED = 1_000_003
_NOISE = 2.0
"""How many standard errors a score may fall."""
_ALIKE, _UNLIKE = 0.5, 0.03
_MOST_ON_A_HOST = 250
_MOST_PAIRS = 20_000


def generated(home: Home, count: int, seed: int) -> list[Example]:
    return list(Generator(home.lexicon, seed).examples(read_templates(), count))


def generated_pairs(examples: Sequence[Example]) -> list[tuple[int, int, bool]]:
    """Each example with the last one of its need, and with a near miss: the last of its aspect with another need."""
    pairs, last = [], dict[object, int]()
    for at, example in enumerate(examples):
        if example.aspect != NO_ASPECT:
            others = {last[key] for key in (example.need, example.aspect) if key in last}
            pairs += [(at, other, examples[other].need == example.need) for other in sorted(others)]
            last[example.need] = last[example.aspect] = at
    return pairs


def fall(name: str, before: Evaluation, after: Evaluation) -> str | None:
    """Says how a score on generated questions fell, if by more than noise."""
    if after.score < before.score - _NOISE * max(before.noise, after.noise):
        return f"its score on general questions' {name} falls from {before.score:.1%} to {after.score:.1%}"
    return None


class GeneralCheck:
    """New questions from the generator, in every language, which show what a model has forgotten."""

    def __init__(self, home: Home, before: Models) -> None:
        self._home = home
        self._examples = generated(home, CHECKED, CHECK_SEED)
        self._pairs = generated_pairs(self._examples)
        self._before = self._read(before)

    @cached_property
    def pivot(self) -> float:
        """The cosine that best tells needs apart now. The matcher is calibrated on this scale."""
        return best_threshold([same for *_, same in self._pairs], self._cosines(self._before))

    def harm(self, models: Models) -> str | None:
        """What these models do clearly worse, if anything."""
        before, after = self._scores(self._before), self._scores(self._read(models))
        return next(filter(None, (fall(name, old, after[name]) for name, old in before.items())), None)

    def _read(self, models: Models) -> Sequence[Reading]:
        return self._home.read(models, [Question(example.text) for example in self._examples])

    def _cosines(self, readings: Sequence[Reading]) -> list[float]:
        return [float(readings[a][2] @ readings[b][2]) for a, b, _ in self._pairs]

    def _scores(self, readings: Sequence[Reading]) -> dict[str, Evaluation]:
        examples, questions = self._examples, [question for question, *_ in readings]
        texts, aspects = [example.text for example in examples], [example.aspect for example in examples]
        tagged = [Tagged(e.text, entities_of(e.spans, e.tokens.words)) for e in examples]
        found = [entities_of(q.spans or (), e.tokens.words) for q, e in zip(questions, examples, strict=True)]
        pairs = [Pair(texts[a], texts[b], same) for a, b, same in self._pairs]
        return {
            "aspects": score_classes(texts, aspects, [intent_of(q).aspect for q in questions], np.zeros(len(texts))),
            "entities": score_spans(tagged, found),
            "similarity": score_pairs(pairs, self._cosines(readings), self.pivot),
        }


class ArchiveCheck:
    """Pairs of held-back questions on one host, labelled by their answers and names, and so by no model.

    Two are the same if their answers are alike. They differ if they name unrelated problems, or if both their answers
    and their categories differ. Such labels are noisy: they compare models, and do not estimate accuracy.
    """

    def __init__(self, home: Home, rows: Sequence[Asked]) -> None:
        self._home, self._rows = home, rows
        lexicon = home.lexicon
        named = [[m.concept for m in tokenise(row.text, lexicon).matches if not m.weak] for row in rows]
        self._problems = [{concept.id for concept in found if concept.type in PROBLEM_TYPES} for found in named]
        by_host = defaultdict(list)
        for at, (row, found) in enumerate(zip(rows, named, strict=True)):
            host = next((concept.id for concept in found if concept.type in HOST_TYPES), host_named(row.crop, lexicon))
            by_host[host].append(at)
        answers, pairs = answer_features(rows), []
        for places in (places[:_MOST_ON_A_HOST] for host, places in by_host.items() if host in lexicon.concepts):
            likeness = (answers[places] @ answers[places].T).toarray()  # type: ignore[attr-defined]
            for (i, a), (j, b) in combinations(enumerate(places), 2):
                if (same := self._same(a, b, likeness[i, j])) is not None:
                    pairs.append((a, b, same))
        # Same pairs are rare, so each class has its own limit.
        shuffled = random.Random(0).sample(pairs, len(pairs))
        self._places = [
            pair for same in (True, False) for pair in islice((p for p in shuffled if p[2] == same), _MOST_PAIRS)
        ]
        self.pairs = [Pair(rows[a].text, rows[b].text, same) for a, b, same in self._places]

    def confidences(self, models: Models) -> list[float]:
        readings = self._home.read(models, [Question(row.text, row.crop) for row in self._rows])
        return [self._confidence(readings[a], readings[b]) for a, b, _ in self._places]

    def _confidence(self, a: Reading, b: Reading) -> float:
        return judge(a[1], b[1], float(a[2] @ b[2]), self._home.lexicon, calibration_for()).confidence

    def _same(self, a: int, b: int, likeness: float) -> bool | None:
        first, second, lineage = self._rows[a], self._rows[b], self._home.lexicon.lineage
        ours, theirs = self._problems[a], self._problems[b]
        if ours and theirs and not any(x in lineage(y) or y in lineage(x) for x in ours for y in theirs):
            return False
        if likeness >= _ALIKE:
            return True
        apart = plain(first.category or "") != plain(second.category or "") or not first.category
        return False if likeness <= _UNLIKE and apart else None
