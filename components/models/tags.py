"""BIOES tags: from spans, to spans, and the best valid path through a CRF's scores."""

from collections.abc import Iterable, Sequence

import numpy as np

from components.question import Floats, Ids, Span

OUTSIDE = "O"
ASIDE = "aside"
"""The type of an entity that is named but not asked about, as in "no whitefly now"."""
_FORBIDDEN = -1e4


def tag_set(types: Iterable[str]) -> list[str]:
    return [OUTSIDE, *(f"{place}-{type_}" for type_ in sorted(set(types)) for place in "BIES")]


def to_tags(spans: Iterable[Span], length: int) -> list[str]:
    tags = [OUTSIDE] * length
    for first, last, type_ in spans:
        places = "S" if first == last else "B" + "I" * (last - first - 1) + "E"
        tags[first : last + 1] = [f"{place}-{type_}" for place in places]
    return tags


def outermost(spans: Sequence[Span]) -> tuple[Span, ...]:
    """A word has one tag, so of spans that overlap, the first is kept."""
    kept: list[Span] = []
    for span in spans:
        if all(span.last < other.first or other.last < span.first for other in kept):
            kept.append(span)
    return tuple(sorted(kept))


def to_spans(tags: Sequence[str]) -> tuple[Span, ...]:
    spans, first = [], 0
    for at, tag in enumerate(tags):
        if tag[0] in "BS":
            first = at
        if tag[0] in "ES":
            spans.append(Span(first, at, tag[2:]))
    return tuple(spans)


def penalties(tags: Sequence[str]) -> tuple[Floats, Floats, Floats]:
    """What to add to a CRF's start, transition and end scores so that only whole spans can be decoded."""
    inside = np.array([tag[0] in "BI" for tag in tags])
    continuing = np.array([tag[0] in "IE" for tag in tags])
    types = np.array([tag[2:] for tag in tags])
    allowed = np.where(inside[:, None], continuing & (types[:, None] == types), ~continuing)
    start, moves, end = ((barred * _FORBIDDEN).astype(np.float32) for barred in (continuing, ~allowed, inside))
    return start, moves, end


def viterbi(emissions: Floats, transitions: Floats) -> Ids:
    """The best tag ids for a batch of equal length. Start and end scores are already in the emissions."""
    batch, length, _ = emissions.shape
    best = [emissions[:, 0]]
    for at in range(1, length):
        best.append((best[-1][:, :, None] + transitions).max(1) + emissions[:, at])
    path = np.empty((batch, length), np.int64)
    path[:, -1] = best[-1].argmax(1)
    for at in range(length - 2, -1, -1):
        path[:, at] = (best[at] + transitions.T[path[:, at + 1]]).argmax(1)
    return path


def tagged_spans(tags: Sequence[str], outputs: Sequence[Floats]) -> list[tuple[Span, ...]]:
    """Each text's spans, from a CRF network's outputs for a batch."""
    return [to_spans([tags[tag] for tag in path]) for path in viterbi(*outputs).tolist()]
