"""Synonym replacement (Algorithm 1 of the DFF-SDQC paper), with the lexicon as the dictionary."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from components.lexicon import Lexicon, Match
from components.text import plain, words
from training.labelled import Text
from training.splits import Splits, without

_KEYWORDS, _SYNONYMS = 30, 2
_Keyword = tuple[int, int, Match]


def augmented(data: Splits[Text], lexicon: Lexicon, share: float, seed: int) -> Splits[Text]:
    """Reword a share of each class's training rows. A rewording that is a held-back question is dropped."""
    rng, classes = random.Random(seed), defaultdict(list)
    for row in data.train if share else ():
        classes[row.label].append(row)
    new = {row.keys: row for rows in classes.values() for row in _rewordings(rows, lexicon, share, rng)}
    return replace(data, train=[*data.train, *without([*new.values()], [*data.train, *data.dev, *data.test])])


def _rewordings(rows: Sequence[Text], lexicon: Lexicon, share: float, rng: random.Random) -> Iterator[Text]:
    found = [list(_names_in(row.text, lexicon)) for row in rows]
    counts = Counter(match.concept.id for names in found for *_, match in names)
    keywords = {concept for concept, _ in counts.most_common(_KEYWORDS)}
    for at in rng.sample(range(len(rows)), round(share * len(rows))):
        for _ in range(_SYNONYMS):
            text = rows[at].text
            for start, end, match in reversed(found[at]):
                if match.concept.id in keywords and (others := _synonyms(match, text[start:end])):
                    text = text[:start] + rng.choice(others) + text[end:]
            yield rows[at]._replace(text=text)


def _names_in(text: str, lexicon: Lexicon) -> Iterator[_Keyword]:
    """Clear names, from left to right. Of two that overlap, the first is kept."""
    found, free = words(text), 0
    for match in sorted([*lexicon.find(found), *lexicon.glossary.find(found)], key=lambda match: match.first):
        if match.exact and not match.weak and match.first >= free:
            free = match.last + 1
            yield found[match.first].start, found[match.last].end, match


def _synonyms(match: Match, said: str) -> list[str]:
    """The concept's other names in the same language."""
    names = match.concept.names
    form = next((name.form for name in names if plain(name.text) == plain(said)), None)
    return [n.text for n in names if n.form == form and n.host == match.host and not n.weak and n.text != said]
