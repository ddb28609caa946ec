"""BE-BiLSTM-CRF as a Haystack component."""

from dataclasses import replace
from functools import partial

from haystack import component

from components.models.head import ModelComponent
from components.models.tags import tagged_spans
from components.question import Question


@component
class BEBiLSTMCRFExtractor(ModelComponent):
    """Tags the spans of crops, pests, chemicals and the like. `ConceptLinker` turns them into mentions.

    >>> BEBiLSTMCRFExtractor(default_models().extractor).run([Question("stem borer in rice")])["questions"][0].spans
    (Span(first=0, last=1, type='pest'), Span(first=3, last=3, type='crop'))
    """

    kind = "extractor"

    @component.output_types(questions=list[Question])
    def run(self, questions: list[Question]) -> dict[str, list[Question]]:
        tagged = self.head().run(questions, partial(tagged_spans, self.head().card.labels["tags"]))
        return {"questions": [replace(question, spans=spans) for question, spans in tagged]}
