"""Nested spans: from a pointer network's scores, and down to those that a frame can use."""

from collections.abc import Sequence

import numpy as np

from components.models.tags import outermost
from components.question import Floats, Span

DETAIL_TYPES = ("cause", "method", "part", "pathogen", "stage")
"""The RoFormer-PointerNet paper's types that the lexicon lacks. They are reported, and take no part in a frame."""


def inside(inner: Span, outer: Span) -> bool:
    return outer.first <= inner.first and inner.last <= outer.last and inner[:2] != outer[:2]


def pointed_spans(types: Sequence[str], outputs: Sequence[Floats]) -> list[tuple[Span, ...]]:
    """Each text's spans, from a pointer network's outputs for a batch."""
    return [_likeliest(scores, types) for scores in outputs[0]]


def _likeliest(scores: Floats, types: Sequence[str]) -> tuple[Span, ...]:
    """The spans that score above 0. Of two that cross, or have the same words, the likelier is kept."""
    firsts, further, kinds = np.nonzero(scores > 0)
    kept: list[Span] = []
    for at in np.argsort(-scores[firsts, further, kinds]):
        span = Span(int(firsts[at]), int(firsts[at] + further[at]), types[kinds[at]])
        if all(span.last < s.first or s.last < span.first or inside(span, s) or inside(s, span) for s in kept):
            kept.append(span)
    return tuple(sorted(kept))


def flat_spans(spans: Sequence[Span]) -> tuple[Span, ...]:
    """Spans that do not overlap: "rice" and "blast", not "rice blast"; "leaf scorch", not "leaf"."""
    named = [span for span in spans if span.type not in DETAIL_TYPES]
    bare = [span for span in named if not any(other.type == span.type and inside(other, span) for other in named)]
    return outermost(sorted(bare, key=lambda span: span.first - span.last))
