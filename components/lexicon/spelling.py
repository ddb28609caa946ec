"""Plurals, typos and the many ways to write Hindi in Latin letters."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

_SOUNDS = {"ph": "f", "ck": "k", "ch": "c", "ce": "se", "ci": "si", "c": "k", "q": "k", "x": "ks", "w": "v", "z": "j"}
_SOUNDS |= {"ee": "i", "oo": "u", "ou": "u"}
_SOUND = re.compile("|".join(_SOUNDS))
_SILENT = re.compile(r"(?<=[bcdgjkpst])h+")
_DOUBLED = re.compile(r"(.)\1+")
_VOWELS = str.maketrans("", "", "aeiou")
_HINDI_SOUNDS = str.maketrans("ीूईऊशषणव", "िुइउससनब", "ं्")
_LONGEST_WORD = 40
_GLUED_BEFORE = frozenset({"in", "on", "of", "for", "about", "control", "me"})
_GLUED_AFTER = frozenset({"crop", "control", "management", "disease", "problem", "attack", "farming", "upchar"})
_GLUED = re.compile(f"^(?:{'|'.join(_GLUED_BEFORE)})|{'|'.join(_GLUED_AFTER)}")


class Spelling(NamedTuple):
    """What a word may stand for. A spelling that is not `sure` needs its context to agree."""

    stem: str
    exact: bool
    sure: bool


def fold(word: str) -> str:
    """Chilly is chilli, and flies begin like fly."""
    return word.replace("y", "i")


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """The word, folded, without its English plural ending."""
    if len(word) > 3 and word[-1] == "s" and not word.endswith(("ss", "us", "abies")):
        word = word[:-2] if word.endswith(("ies", "oes", "ches", "shes", "sses", "xes")) else word[:-1]
    return fold(word)


@lru_cache(maxsize=100_000)
def sound(word: str) -> str:
    """A key that spellings of one sound share: maahu and mahoo, sulphur and sulfur."""
    if not word.isascii():
        return word.translate(_HINDI_SOUNDS)
    return _DOUBLED.sub(r"\1", _SILENT.sub("", _SOUND.sub(lambda found: _SOUNDS[found[0]], word)))


@cache
def everyday_words() -> frozenset[str]:
    lines = (Path(__file__).parent / "data" / "common.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(stem(line) for line in lines if line and line[0] != "#")


class Speller:
    """Corrects words towards a vocabulary of stems, and leaves everyday words alone: "price" is never "rice"."""

    def __init__(self, vocabulary: Iterable[str]) -> None:
        self._vocabulary = frozenset(vocabulary)
        self.known = self._vocabulary | everyday_words()
        # A slip in the first sound is rare, so only words that share it are compared.
        self._by_initial: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        self._own_by_initial: dict[str, list[str]] = defaultdict(list)
        self._by_consonants: dict[str, list[str]] = defaultdict(list)
        for word in sorted(self.known):
            if len(word) > 2 and (key := sound(word)):
                sounds, stems = self._by_initial[key[0]]
                sounds.append(key)
                stems.append(word)
                if word in self._vocabulary:
                    self._own_by_initial[key[0]].append(key)
                    if len(word) > 4:
                        self._by_consonants[key.translate(_VOWELS)].append(word)
        self.spellings = lru_cache(maxsize=100_000)(self._spellings)

    def _spellings(self, word: str) -> tuple[Spelling, ...]:
        """The word itself, then its corrections, best first."""
        own = stem(word)
        itself = tuple(Spelling(form, exact=True, sure=True) for form in dict.fromkeys((fold(word), own)))
        key = sound(own)
        if not 3 < len(word) <= _LONGEST_WORD or word[0].isdigit() or not key:
            return itself
        if own in self.known or fold(word) in self.known:
            # A real word in the wrong place ("leaf minor") differs in one vowel.
            alike = self._by_consonants.get(key.translate(_VOWELS), ()) if len(own) > 4 else ()
            return (*itself, *(Spelling(other, False, False) for other in alike if OSA.distance(own, other) == 1))
        # Most words are near nothing in the vocabulary, and need no search among the many everyday words.
        near = process.extractOne(
            key, self._own_by_initial.get(key[0], ()), scorer=OSA.distance, score_cutoff=len(key) // 4
        )
        inner = self._unglued(word)
        if not (near or inner):
            return itself
        sounds, stems = self._by_initial.get(key[0], ([], []))
        hits = process.extract(key, sounds, scorer=OSA.distance, score_cutoff=len(key) // 4, limit=10)
        # A slip counts once if it only changes the spelling of a sound, and twice if it changes the sound.
        costs = {stems[at]: slips + min(OSA.distance(form.stem, stems[at]) for form in itself) for _, slips, at in hits}
        least = min(costs.values(), default=0)
        best = sorted(other for other, cost in costs.items() if cost == least and cost <= max(2, len(own) // 2))
        if (least > 2 or not best) and inner:
            return (*itself, Spelling(inner, False, True))
        sure = self._vocabulary.issuperset(best) and 3 * least <= len(word) + (least == 1)
        return (
            *itself,
            *(Spelling(other, False, sure and len(word) > 4) for other in best if other in self._vocabulary),
        )

    def _unglued(self, word: str) -> str | None:
        """The name in a word that lost a space: "inpaddy", "funguscontrol"."""
        for cut in range(2, len(word) - 3) if _GLUED.search(fold(word)) else ():
            left, right = stem(word[:cut]), stem(word[cut:])
            if left in _GLUED_BEFORE and len(right) > 4 and right in self._vocabulary:
                return right
            if cut > 3 and left in self._vocabulary and right in _GLUED_AFTER:
                return left
        return None
