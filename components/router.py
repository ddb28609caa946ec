"""BERNN as a Haystack component."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from haystack import component

from components.frame import EMERGENCY, LIVE_ASPECTS, NO_ASPECT, OFF_TOPIC, aspect_named
from components.lexicon import HOST_TYPES
from components.models.familiar import FamiliarWords
from components.models.head import ModelComponent, tokens_of
from components.needs import ANIMAL_PROBLEM
from components.question import Floats, Intent, Question, Ranked
from components.safety import is_emergency

OWN_LABELS = "label"
_TOP = 4
_SURE = 0.9
_NEGLIGIBLE = 0.02


def branch_of(question: Question, intent: Intent) -> str:
    """The output of `BERNNRouter` that a question takes. Its crop has no say, so a text is read once for all crops."""
    if intent.aspect == EMERGENCY:
        return "emergency"
    if intent.aspect == NO_ASPECT:
        return "off_topic"
    if intent.aspect in LIVE_ASPECTS:
        return "live_data"
    asked = aspect_named(intent.aspect).health
    return "animal_health" if asked == "always" or (asked and _names_an_animal(question)) else "questions"


@component
class BERNNRouter(ModelComponent):
    """Gives each question a category and an aspect, and sends it down one branch. Empty branches do not run.

    >>> routed = BERNNRouter(default_models().router).run([Question("will it rain today"), Question("rust in wheat")])
    >>> {branch: [question.intent.aspect for question in questions] for branch, questions in routed.items()}
    {'live_data': ['weather'], 'questions': ['control']}

    A model trained on labels of your own gives its label as both, and sends every question to `questions`.
    """

    kind = "router"

    @component.output_types(
        questions=list[Question],
        animal_health=list[Question],
        off_topic=list[Question],
        live_data=list[Question],
        emergency=list[Question],
    )
    def run(self, questions: list[Question]) -> dict[str, list[Question]]:
        branches: dict[str, list[Question]] = {}
        for question, ranked in self.head().run(questions, self._decode):
            own = ranked.get(OWN_LABELS)
            intent = Intent(own[0][0], own) if own else self._intent(question, ranked)
            branches.setdefault("questions" if own else branch_of(question, intent), []).append(
                replace(question, intent=intent)
            )
        return branches

    @cached_property
    def _familiar(self) -> FamiliarWords:
        return FamiliarWords.read(Path(self.model))

    def _decode(self, outputs: list[Floats]) -> list[dict[str, Ranked]]:
        labels = self.head().card.labels
        columns = [ranked_labels(output, names) for output, names in zip(outputs, labels.values(), strict=True)]
        return [dict(zip(labels, row, strict=True)) for row in zip(*columns, strict=True)]

    def _intent(self, question: Question, ranked: dict[str, Ranked]) -> Intent:
        if is_emergency(question.text):
            return Intent(OFF_TOPIC, ((EMERGENCY, 1.0),))
        aspects = ranked["aspect"]
        if aspects[0][0] == EMERGENCY and not _credible_emergency(question, aspects[0][1]):
            aspects = aspects[1:]
        if aspects[0][0] == NO_ASPECT and _names_a_sick_host(question):
            aspects = tuple(pair for pair in aspects if pair[0] not in (NO_ASPECT, EMERGENCY))
        if aspects[0][0] != EMERGENCY and _is_about_cooking(question):
            aspects = ((NO_ASPECT, 1.0),)
        farming = aspects[0][0] not in (NO_ASPECT, EMERGENCY)
        # The two outputs are separate, and must not disagree on whether the question is about farming.
        category = next((name for name, _ in ranked["category"] if farming and name != OFF_TOPIC), OFF_TOPIC)
        likely = [
            tuple(pair for at, pair in enumerate(pairs) if not at or pair[1] > _NEGLIGIBLE)
            for pairs in (aspects, ranked.get("topic", ()))
        ]
        return Intent(category, likely[0], likely[1], self._familiar.strangers(tokens_of(question)))


def _names_an_animal(question: Question) -> bool:
    tokens = tokens_of(question)
    named = [match.concept for match in tokens.matches if not match.weak]
    return any(concept.type == "animal" or ANIMAL_PROBLEM in tokens.lexicon.lineage(concept.id) for concept in named)


def _credible_emergency(question: Question, probability: float) -> bool:
    """The router is quick to see one in a few words on chemicals, such as "diesel spray in apple"."""
    tokens = tokens_of(question)
    types = {match.concept.type for match in tokens.matches if not match.weak}
    farming = not types.isdisjoint({*HOST_TYPES, "pest", "disease"})
    return len(tokens.words) > 3 and (probability >= _SURE or not farming)


def _names_a_sick_host(question: Question) -> bool:
    """However strange the rest of it, "aphids in cardamom" is about farming."""
    types = {match.concept.type for match in tokens_of(question).matches if not match.weak}
    return not types.isdisjoint(HOST_TYPES) and not types.isdisjoint(("pest", "disease"))


def _is_about_cooking(question: Question) -> bool:
    """A dish and no farm matter. "How to make onion pakora" is otherwise worded just like farming."""
    tokens = tokens_of(question)
    signals = {aspect for gloss in tokens.glosses if gloss.exact for aspect in gloss.concept.aspects}
    return NO_ASPECT in signals and len(signals) == 1 and all(m.concept.type in HOST_TYPES for m in tokens.matches)


def ranked_labels(probabilities: Floats, labels: Sequence[str]) -> list[Ranked]:
    order = np.argsort(-probabilities, axis=1)[:, :_TOP]
    values = np.take_along_axis(probabilities, order, axis=1)
    return [
        tuple((labels[label], value) for label, value in zip(row, row_values, strict=True))
        for row, row_values in zip(order.tolist(), values.tolist(), strict=True)
    ]
