"""The classic methods that a network has to beat."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from components.models.tags import penalties, viterbi
from components.question import Floats
from components.text import is_han
from training.labelled import Pair, Text

_SMOOTHING = 0.1


def commonest(train: Sequence[Any], rows: Sequence[Any]) -> float:
    """Accuracy of always giving the commonest `label`."""
    label = Counter(row.label for row in train).most_common(1)[0][0]
    return float(sum(row.label == label for row in rows) / len(rows))


def tfidf_svm(train: Sequence[Text], test: Sequence[Text]) -> float:
    """Accuracy of a linear SVM on character n-grams, with word n-grams where the script has spaces."""
    texts = [row.text for row in train]
    features = _characters(texts)
    if features.analyzer == "char_wb":
        features = make_union(features, TfidfVectorizer(token_pattern=r"\S+", ngram_range=(1, 2), sublinear_tf=True))
    model = make_pipeline(features, LinearSVC(tol=1e-2, random_state=0)).fit(texts, [row.label for row in train])
    return float(model.score([row.text for row in test], [row.label for row in test]))


def tfidf_cosines(train: Sequence[Pair], pairs: Sequence[Pair]) -> Floats:
    texts = [text for pair in train for text in (pair.a, pair.b)]
    features = _characters(texts).fit(texts)
    first, second = (features.transform([pair[side] for pair in pairs]) for side in (0, 1))
    return np.asarray(first.multiply(second).sum(1), np.float32).ravel()


def mostly_chinese(texts: Sequence[str]) -> bool:
    return 2 * sum(map(is_han, texts)) > len(texts)


def _characters(texts: Sequence[str]) -> TfidfVectorizer:
    analyzer, lengths = ("char", (1, 2)) if mostly_chinese(texts) else ("char_wb", (2, 5))
    return TfidfVectorizer(analyzer=analyzer, ngram_range=lengths, sublinear_tf=True)


class HMMTagger:
    """A first-order hidden Markov model, from smoothed counts. It decodes only whole spans."""

    def __init__(self, texts: Sequence[Sequence[str]], paths: Sequence[Sequence[int]], tags: Sequence[str]) -> None:
        seen: dict[str, Floats] = defaultdict(lambda: np.zeros(len(tags), np.float32))
        moves = np.full((len(tags) + 1, len(tags)), _SMOOTHING)
        for found, path in zip(texts, paths, strict=True):
            np.add.at(moves, ([-1, *path[:-1]], list(path)), 1)
            for word, tag in zip(found, path, strict=True):
                seen[word][tag] += 1
        totals = np.sum(list(seen.values()), 0) + _SMOOTHING * len(seen)
        self._emissions = {word: np.log((counts + _SMOOTHING) / totals) for word, counts in seen.items()}
        self._unseen = np.zeros(len(tags))
        start, forbidden, self._end = penalties(tags)
        chances = np.log(moves / moves.sum(1, keepdims=True))
        self._start, self._moves = chances[-1] + start, chances[:-1] + forbidden

    def tag(self, found: Sequence[str]) -> list[int]:
        scores = np.array([self._emissions.get(word, self._unseen) for word in found])
        scores[0] += self._start
        scores[-1] += self._end
        return list(viterbi(scores[None], self._moves)[0])
