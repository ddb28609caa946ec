"""RoFormer-PointerNet as a Haystack component."""

from dataclasses import replace
from functools import partial

from haystack import component

from components.models.head import ModelComponent
from components.models.pointers import pointed_spans
from components.question import Question


@component
class PointerNetExtractor(ModelComponent):
    """Finds spans that may nest. It has the sockets of `BEBiLSTMCRFExtractor`, and can stand in its place.

    >>> [question] = PointerNetExtractor(qa.models.spans()).run([Question("rice blast")])["questions"]
    >>> question.spans
    (Span(first=0, last=0, type='crop'), Span(first=0, last=1, type='disease'), Span(first=1, last=1, type='disease'))
    """

    kind = "spans"

    @component.output_types(questions=list[Question])
    def run(self, questions: list[Question]) -> dict[str, list[Question]]:
        found = self.head().run(questions, partial(pointed_spans, self.head().card.labels["types"]))
        return {"questions": [replace(question, spans=spans) for question, spans in found]}
