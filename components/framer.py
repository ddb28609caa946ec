"""Builds a question's frame from what the router and the linker found."""

from dataclasses import replace

from haystack import component

from components.frame import NO_ASPECT, Frame
from components.hosts import host_for, host_named
from components.lexicon import HOST_TYPES, Lexicon
from components.lexicon.spelling import sound
from components.models.familiar import term_at
from components.models.head import tokens_of
from components.needs import NeedReader, narrowest
from components.question import Intent, Question
from components.wording import only_asks


def frame_of(question: Question) -> Frame:
    intent = question.intent
    if intent is None:
        raise ValueError("A question needs an intent before it can be framed: connect a BERNNRouter first.")
    lexicon = tokens_of(question).lexicon
    hosts, named = _hosts(question, lexicon)
    reader = NeedReader(question, hosts)
    needs = reader.read(intent)
    details = _unfamiliar(question, intent) | reader.unexplained(needs[0])
    hosts = {host_for(host, needs[0].aspect, lexicon) for host in hosts}
    return Frame(intent.category, intent.aspect, tuple(sorted(hosts)), named, needs, tuple(sorted(details)))


def _hosts(question: Question, lexicon: Lexicon) -> tuple[set[str], bool]:
    """The hosts, and whether the text names them. A clear name outranks the crop column, which is often wrong."""
    given = host_named(question.crop, lexicon)
    mentions = [mention for mention in question.mentions if mention.type in HOST_TYPES]
    asked = [mention for mention in mentions if not mention.aside]
    named = {mention.concept for mention in asked if not mention.guess}
    named = named or {mention.implied_host for mention in question.mentions if mention.implied_host}
    if given and (not named or any(host in lexicon.lineage(given) for host in named)):
        # Beside the crop that both the text and the column give, another is a neighbour, a feed or a remedy.
        return {given}, bool(named)
    guesses = {mention.concept for mention in asked}
    named = named or {host for host in guesses if host in lexicon.concepts} or guesses
    if not named and len(mentions) == 1 and question.intent and question.intent.aspect != NO_ASPECT:
        named = {mentions[0].concept}
    return narrowest(named, lexicon), bool(named)


def _unfamiliar(question: Question, intent: Intent) -> set[str]:
    found = tokens_of(question).words
    outside = (at for at in intent.unfamiliar if not any(m.start <= found[at].start < m.end for m in question.mentions))
    return {sound(term_at(found, at)) for at in outside if not only_asks(found[at].text)}


@component
class QuestionFramer:
    """Joins a question's intent, mentions and crop into a frame. Each branch that it frames has an input.

    >>> frame = QuestionFramer().run(questions=routed_and_linked)["questions"][0].frame
    >>> frame.host, frame.need.key
    ('mustard', 'control/aphid')
    """

    @component.output_types(questions=list[Question])
    def run(
        self,
        questions: list[Question] | None = None,
        animal_health: list[Question] | None = None,
        off_topic: list[Question] | None = None,
    ) -> dict[str, list[Question]]:
        given = (*(questions or ()), *(animal_health or ()), *(off_topic or ()))
        return {"questions": [replace(question, frame=frame_of(question)) for question in given]}
