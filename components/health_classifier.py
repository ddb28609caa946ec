"""DFF-SDQC as a Haystack component."""

from dataclasses import replace

from haystack import component

from components.health import with_question_words
from components.models.head import ModelComponent, tokens_of
from components.question import Floats, Question, Ranked
from components.router import OWN_LABELS, ranked_labels


@component
class DFFSDQCClassifier(ModelComponent):
    """Gives each question on an animal's health its likeliest labels, as "class/subclass", with their probabilities.

    >>> [question] = DFFSDQCClassifier(default_models().health).run([Question("signs of sheep pox")])["questions"]
    >>> question.health[0][0]
    'symptoms/signs'
    """

    kind = "health"

    @component.output_types(questions=list[Question])
    def run(self, questions: list[Question]) -> dict[str, list[Question]]:
        marked = [replace(question, tokens=with_question_words(tokens_of(question))) for question in questions]
        labelled = zip(questions, self.head().run(marked, self._decode), strict=True)
        return {"questions": [replace(question, health=health) for question, (_, health) in labelled]}

    def _decode(self, outputs: list[Floats]) -> list[Ranked]:
        return ranked_labels(outputs[0], self.head().card.labels[OWN_LABELS])
