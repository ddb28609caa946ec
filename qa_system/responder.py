"""The last step of the query pipeline: a reply for each question, whichever branch it took."""

import datetime
from collections.abc import Sequence
from typing import Any

from haystack import component

from components.frame import NO_ASPECT, OFF_TOPIC, Frame, aspect_named
from components.health import is_urgent
from components.linker import further_entities
from components.models.head import tokens_of
from components.question import Question
from components.safety import Verdict, mask
from components.text import language_of, plain
from indexing.archive import Stored
from indexing.index import Candidate
from indexing.store import Store
from qa_system.choosing import choose, servable_answers
from qa_system.fact_answers import fact_candidates, fact_crops
from qa_system.messages import message, with_vet
from qa_system.reply import Answer, Entity, Intent, Related, Reply, Status
from qa_system.retriever import Lookup
from qa_system.suggesting import crop_choices, problem_choices, related_questions

_FRESH = datetime.timedelta(days=180)


@component
class Responder:
    """Answers, asks back, or says that it does not know. `phones` fills the numbers of the emergency message."""

    def __init__(self, store: Store, phones: dict[str, str]) -> None:
        self.store = store
        self.phones = phones

    @component.output_types(replies=list[Reply])
    def run(
        self,
        lookups: list[Lookup] | None = None,
        live_data: list[Question] | None = None,
        emergency: list[Question] | None = None,
    ) -> dict[str, list[Reply]]:
        placed = [(lookup.question.place, self._respond(lookup)) for lookup in lookups or ()]
        for reason, questions in (("needs_live_data", live_data), ("emergency", emergency)):
            placed += [(question.place, self._reply(question, "unanswered", reason)) for question in questions or ()]
        return {"replies": [reply for _, reply in sorted(placed, key=lambda pair: pair[0])]}

    def _respond(self, lookup: Lookup) -> Reply:
        question, frame = lookup.question, lookup.framed.frame
        judged = zip(lookup.candidates, lookup.judgements, strict=True)
        confidence = {candidate.point: judgement.confidence for candidate, judgement in judged if judgement.same}
        lacks_host = not frame.hosts and aspect_named(frame.need.aspect).needs_host
        crops = crop_choices(self.store, lookup) if lacks_host else []
        # A stored question without a crop cannot stand for advice that the archive gives crop by crop.
        verbatim = any(judgement.reason in ("same_words", "same_wording") for judgement in lookup.judgements)
        about_a_product = bool(frame.need.subjects) and not aspect_named(frame.need.aspect).needs_subject
        trusted = not crops or (verbatim and (len(crops) == 1 or bool(frame.details) or about_a_product))
        if confidence and trusted and (reply := self._answered(lookup, lookup.candidates, confidence)):
            return reply
        # An expert may yet have answered, once the crop is known.
        if (not crops or frame.need.vague) and (reply := self._from_facts(lookup)):
            return reply
        if frame.aspect == NO_ASPECT:
            return self._reply(question, "unanswered", "off_topic")
        if lacks_host and (len(frame.details) < 3 or (crops and frame.need.subjects)):
            return self._reply(question, "clarify", "missing_crop", choices=crops)
        if frame.need.vague and len(frame.details) < 6:
            return self._reply(question, "clarify", "vague_problem", choices=problem_choices(self.store, lookup))
        best = 0.0 if confidence else max((judgement.confidence for judgement in lookup.judgements), default=0.0)
        reason = "answer_withheld" if confidence else "no_match"
        return self._reply(
            question, "unanswered", reason, confidence=best, related=related_questions(self.store, lookup)
        )

    def _from_facts(self, lookup: Lookup) -> Reply | None:
        found = self.store.facts.find(lookup.question)
        if found is None:
            return None
        candidates, confidence = fact_candidates(found)
        if not found.needs_crop:
            reply = self._answered(lookup, candidates, confidence, "fact")
            return reply or self._reply(lookup.question, "unanswered", "answer_withheld")
        crops = fact_crops(self.store, candidates)
        return self._reply(lookup.question, "clarify", "missing_crop", choices=crops) if crops else None

    def _answered(
        self, lookup: Lookup, candidates: Sequence[Candidate], confidence: dict[int, float], reason: str = "matched"
    ) -> Reply | None:
        question, frame = lookup.question, lookup.framed.frame
        region = plain(question.region or "")
        answers = servable_answers(self.store, [c for c in candidates if c.point in confidence], region)
        while answers:
            choice = choose(
                answers, confidence, frame.need.aspect, region, language_of(question.text), self.store.lexicon
            )
            entry, verdict = choice.servable
            stored = self.store.archive.fetch([entry.record])[entry.record]
            if stored.revision == entry.revision:
                break
            answers.remove(choice.servable)  # changed since it was screened
        else:
            return None
        answer = answer_of(question, frame, stored, verdict, choice.agreeing, choice.considered)
        return self._reply(question, "answered", reason, answer=answer, confidence=confidence[entry.point])

    def _reply(
        self,
        question: Question,
        status: Status,
        reason: str,
        *,
        answer: Answer | None = None,
        confidence: float = 0.0,
        choices: list[str] | None = None,
        related: list[Related] | None = None,
    ) -> Reply:
        language, lexicon = language_of(question.text), tokens_of(question).lexicon
        intent: Any = question.intent
        hosts = question.frame.hosts if question.frame and intent.category != OFF_TOPIC else ()
        entities = [
            Entity(m.start, m.end, m.type, m.text, m.concept if m.concept in lexicon.concepts else None)
            for m in question.mentions
        ]
        urgent = is_urgent(question.health)
        return Reply(
            status,
            reason,
            with_vet(message(reason, language, **self.phones), language, urgent),
            answer,
            round(confidence, 3),
            Intent(intent.category, intent.aspect, question.health[0][0] if question.health else None),
            sorted(entities + further_entities(question), key=lambda entity: entity.start),
            [lexicon.label(concept, language) for concept in choices or ()],
            related or [],
            lexicon.label(hosts[0], language) if len(hosts) == 1 else None,
            language,
            urgent=urgent,
        )


def answer_of(
    question: Question, frame: Frame, stored: Stored, verdict: Verdict, agreeing: int = 1, considered: int = 1
) -> Answer:
    """A screened record as a farmer sees it."""
    record = stored.record
    return Answer(
        record.id,
        mask(record.answer),
        mask(record.question),
        record.crop,
        record.region,
        record.source,
        record.date.isoformat() if record.date else None,
        _cautions(question, frame, stored, verdict),
        record.verified,
        stored.sample,
        agreeing,
        considered,
    )


def _cautions(question: Question, frame: Frame, stored: Stored, verdict: Verdict) -> list[str]:
    record = stored.record
    language, kind = language_of(question.text), aspect_named(frame.need.aspect).caution
    cautions = [message("call_a_vet", language)] if is_urgent(question.health) else []
    cautions += [message(caution.code, language, subject=caution.subject) for caution in verdict.cautions]
    if stored.sample:
        cautions.append(message("sample", language))
    elif kind == "age" and not (record.date and datetime.date.today() - record.date < _FRESH):
        cautions.append(message("dated", language))
    if kind == "region" and record.region and plain(record.region) != plain(question.region or ""):
        cautions.append(message("other_region" if question.region else "regional", language, region=record.region))
    return cautions
