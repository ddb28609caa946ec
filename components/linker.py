"""From tagged spans and lexicon names to mentions of concepts."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from haystack import component

from components.frame import UNKNOWN
from components.lexicon import HOST_TYPES, PROBLEM_TYPES, Match
from components.lexicon.spelling import everyday_words, stem
from components.models.head import tokens_of
from components.models.pointers import flat_spans
from components.models.tags import ASIDE
from components.question import Entity, Mention, Question, Span, Tokens
from components.text import BREAK, is_han, plain

_PADDING = frozenset({"w-crop", "w-attack", "w-pond"})
_SETS_ASIDE = frozenset({"w-not", "w-after", "w-before"})
_SHORT_CLAUSE = 8
_JOINERS = frozenset({BREAK, "and", "or", "aur", "और", "व", "和"})


def unknown_id(text: str) -> str:
    """The id of a term that the lexicon lacks."""
    return UNKNOWN + plain(text)


def link(text: str, tokens: Tokens, spans: tuple[Span, ...]) -> tuple[Mention, ...]:
    """A clear name stands alone, a weak one needs the extractor, and a span with no name keeps its own spelling."""
    mentions, taken = [], set[int]()
    for match in tokens.matches:
        span = next((span for span in spans if span.first <= match.last and match.first <= span.last), None)
        if match.concept.type == "qualifier" or (match.weak and not _is_confirmed(match, span, tokens)):
            taken.update(() if match.weak else range(match.first, match.last + 1))
            continue
        taken.update(range(match.first, match.last + 1))
        # "Gram crop" and "fungal attack" are names only to settle their first word, which is the entity.
        padded = match.last > match.first and any(
            g.first == match.last and g.concept.id in _PADDING for g in tokens.glosses
        )
        start, end = tokens.words[match.first].start, tokens.words[match.last - padded].end
        aside = span is not None and span.type == ASIDE and _has_room_for_an_aside(tokens)
        concept, guess = match.concept, match.weak and not match.exact
        mentions.append(Mention(start, end, concept.type, text[start:end], concept.id, aside, match.host, guess))
    for span in spans:
        places = range(span.first, span.last + 1)
        if span.type != ASIDE and taken.isdisjoint(places) and _could_be_a_name(tokens, span):
            start, end = tokens.words[span.first].start, tokens.words[span.last].end
            mentions.append(Mention(start, end, span.type, text[start:end], unknown_id(text[start:end]), guess=True))
    mentions += list(_elided(text, tokens, mentions))
    if host := _unknown_host(text, tokens, mentions):
        mentions = [mention for mention in mentions if mention.start != host.start] + [host]
    return tuple(sorted(mentions, key=lambda mention: mention.start))


def further_entities(question: Question) -> list[Entity]:
    """What a pointer network found beside the mentions: spans round or inside them, and those of its own types."""
    tokens, spans = tokens_of(question), question.spans or ()
    taken, entities = {(mention.start, mention.end) for mention in question.mentions}, []
    for first, last, type_ in sorted({*spans} - {*flat_spans(spans)}):
        start, end = tokens.words[first].start, tokens.words[last].end
        if type_ != ASIDE and (start, end) not in taken:
            named = (m.concept for m in tokens.lexicon.find(tokens.words[first : last + 1]) if m.exact)
            concept = next((concept.id for concept in named if concept.type == type_), None)
            entities.append(Entity(start, end, type_, question.text[start:end], concept))
    return entities


def _unknown_host(text: str, tokens: Tokens, mentions: list[Mention]) -> Mention | None:
    """The strange word in "aphids in ulluco" or "my ulluco has aphids", where the extractor missed or mistyped it."""
    if any(mention.type in HOST_TYPES for mention in mentions):
        return None
    problems = [mention for mention in mentions if mention.type in PROBLEM_TYPES]
    for at, (before, (start, end, _)) in enumerate(pairwise(tokens.words) if problems else (), 1):
        follows_problem = before.text in ("in", "on") and any(0 < before.start - m.end < 3 for m in problems)
        placed = follows_problem or before.text == "my"
        others = [m for m in mentions if not (len(problems) > 1 and m in problems and (m.start, m.end) == (start, end))]
        named = any(m.first <= at <= m.last for m in tokens.matches) or any(m.start <= start < m.end for m in others)
        if placed and not named and _could_be_a_name(tokens, Span(at, at, "crop")):
            return Mention(start, end, "crop", text[start:end], unknown_id(text[start:end]), guess=True)
    return None


def _elided(text: str, tokens: Tokens, mentions: list[Mention]) -> Iterator[Mention]:
    """The first of two names that share their last word: "flower and fruit drop", "early or late blight"."""
    found = tokens.words
    for match in tokens.matches:
        at = match.first - 2
        if (
            match.last > match.first
            and at >= 0
            and found[at + 1].text in _JOINERS
            and match.concept.type in PROBLEM_TYPES
        ):
            start, end = found[at].start, found[at].end
            for other in tokens.lexicon.find([found[at], found[match.last]]):
                if (other.first, other.last, other.weak) == (0, 1, False) and all(m.end != end for m in mentions):
                    yield Mention(start, end, other.concept.type, text[start:end], other.concept.id)


def _is_confirmed(match: Match, span: Span | None, tokens: Tokens) -> bool:
    """Whether a weak name is meant: the extractor agrees, or a host stands where only a host can, as in "in gram"."""
    types = {match.concept.type, span.type if span else ""}
    if span and (len(types) == 1 or span.type == ASIDE or types <= HOST_TYPES or types <= PROBLEM_TYPES):
        return True
    found = tokens.words
    ends_clause = match.last + 1 == len(found) or found[match.last + 1].text == BREAK
    placed = match.first > 0 and found[match.first - 1].text in ("in", "on") and ends_clause
    leads = match.first == 0 and any(g.first == match.last + 1 and g.concept.aspects for g in tokens.glosses)
    return (placed or leads) and match.exact and match.concept.type in HOST_TYPES


def _has_room_for_an_aside(tokens: Tokens) -> bool:
    """One short clause with no "not" or "after" is all question, whatever the extractor thinks."""
    clauses = any(word.text == BREAK for word in tokens.words[1:-1])
    return clauses or len(tokens.words) > _SHORT_CLAUSE or any(g.concept.id in _SETS_ASIDE for g in tokens.glosses)


def _could_be_a_name(tokens: Tokens, span: Span) -> bool:
    """One everyday word is no name, though several can be: "dragon fruit", "leaf scorch"."""
    found = [word.text for word in tokens.words[span.first : span.last + 1]]
    if BREAK in found:
        return False
    if len(found) > 1:
        return True
    glossed = any(gloss.first <= span.first <= gloss.last for gloss in tokens.glosses)
    return not glossed and len(found[0]) > 2 and not is_han(found[0]) and stem(found[0]) not in everyday_words()


@component
class ConceptLinker:
    """Links a question's entities to the lexicon's concepts.

    >>> [mention.concept for mention in ConceptLinker().run([Question("sarson me mahu")])["questions"][0].mentions]
    ['mustard', 'aphid']
    """

    @component.output_types(questions=list[Question])
    def run(self, questions: list[Question]) -> dict[str, list[Question]]:
        linked = [replace(q, mentions=link(q.text, tokens_of(q), flat_spans(q.spans or ()))) for q in questions]
        return {"questions": linked}
