import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from components.models.pointers import flat_spans, inside, pointed_spans
from components.question import Span

TYPES = ["crop", "disease", "part"]


@given(st.integers(0, 10_000))
def test_decoded_spans_nest_but_never_cross_and_flat_ones_never_touch(seed):
    scores = np.random.default_rng(seed).normal(-1, size=(1, 8, 4, len(TYPES)))
    [spans] = pointed_spans(TYPES, [scores])

    def apart(a, b):
        return a.last < b.first or b.last < a.first

    assert all(scores[0, s.first, s.last - s.first, TYPES.index(s.type)] > 0 for s in spans)
    assert all(a == b or apart(a, b) or inside(a, b) or inside(b, a) for a in spans for b in spans)
    flat = flat_spans(spans)
    assert all(a == b or apart(a, b) for a in flat for b in flat)
    assert flat_spans(flat) == flat


def test_a_frame_gets_the_bare_names():
    rice, leaf, leaf_blight = Span(0, 0, "crop"), Span(1, 1, "part"), Span(1, 2, "disease")
    assert flat_spans([rice, Span(0, 2, "disease"), leaf, leaf_blight]) == (rice, leaf_blight)
