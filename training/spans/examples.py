"""Texts with nested entities: the example questions, and prose from the templates beside this file."""

import re
from collections.abc import Iterator
from pathlib import Path

from components.lexicon import HOST_TYPES, Lexicon
from components.models.pointers import DETAIL_TYPES, inside
from components.models.tokens import tokenise
from components.question import Span, Tokens
from components.tables import read_table, split_cell
from components.text import plain
from training.generator import Generator, read_templates
from training.labelled import Entity, word_spans

_HERE = Path(__file__).parent
_MARKUP = re.compile(r"\[(\w+) |(\])|\{([a-z0-9-]+)\}|([^\[\]{]+)")
_PROSE_SHARE = 0.4
_JOINED = 0.3


def read_sentences() -> list[dict[str, str]]:
    return list(read_table(_HERE / "sentences.tsv", ("language", "text")))


def span_examples(lexicon: Lexicon, count: int, seed: int) -> tuple[list[Tokens], list[tuple[Span, ...]]]:
    writer, prose = _Writer(lexicon, seed), round(count * _PROSE_SHARE)
    questions = writer.generator.examples(read_templates(), count - prose)
    examples = [(example.tokens, example.spans) for example in questions] + [writer.sentence() for _ in range(prose)]
    return [tokens for tokens, _ in examples], [writer.completed(*example) for example in examples]


class _Writer:
    def __init__(self, lexicon: Lexicon, seed: int) -> None:
        self._lexicon, self.generator = lexicon, Generator(lexicon, seed)
        self._rng, self._sentences = self.generator.rng, read_sentences()
        rows = read_table(_HERE / "terms.tsv", ("type", "language", "names"))
        self._terms = {(row["type"], row["language"]): split_cell(row["names"]) for row in rows}
        self._types = {plain(name): type_ for (type_, _), names in self._terms.items() for name in names}
        self._hosts = lexicon.only(HOST_TYPES)

    def sentence(self) -> tuple[Tokens, tuple[Span, ...]]:
        """One template or two, since real sentences run longer."""
        first, second = self._rng.sample(self._sentences, 2)
        language, template = first["language"], first["text"]
        while second["language"] != language:
            second = self._rng.choice(self._sentences)
        if self._rng.random() < _JOINED:
            template = template.rstrip(".。।") + ("，" if language == "zh" else ", ") + second["text"]
        text, entities, opened = "", [], []
        for opens, closes, slot, literal in _MARKUP.findall(template):
            start = len(text)
            filler, type_ = self._fill(slot, language) if slot else (literal, "")
            text += filler
            entities += [Entity(start, len(text), type_)] if type_ else []
            opened += [(start, opens)] if opens else []
            if closes:
                start, type_ = opened.pop()
                entities.append(Entity(start, len(text), type_))
        tokens = tokenise(text, self._lexicon)
        return self.generator.with_hidden_names(tokens), tuple(word_spans(entities, tokens.words))

    def completed(self, tokens: Tokens, spans: tuple[Span, ...]) -> tuple[Span, ...]:
        """Add what no slot marks, so that questions and prose follow one convention. One type for each span."""
        found = {span[:2]: span for span in (*self._terms_in(tokens), *self._nested(tokens, spans), *spans)}
        return tuple(sorted(s for s in found.values() if s in spans or not any(_crosses(s, other) for other in spans)))

    def _fill(self, slot: str, language: str) -> tuple[str, str]:
        if slot in DETAIL_TYPES:
            return self._rng.choice(self._terms[slot, language]), slot
        text, concept = self.generator.fill(slot, language)
        return text, concept.type if concept and concept.type != "qualifier" else ""

    def _terms_in(self, tokens: Tokens) -> Iterator[Span]:
        """The longest term at each word. A lone Chinese character is too often part of another word."""
        texts, free = [word.text for word in tokens.words], 0
        for first in range(len(texts)):
            for last in reversed(range(first, min(first + 6, len(texts)))) if first >= free else ():
                term = " ".join(texts[first : last + 1])
                if len(term) > 1 and (type_ := self._types.get(term)):
                    free = last + 1
                    yield Span(first, last, type_)
                    break

    def _nested(self, tokens: Tokens, spans: tuple[Span, ...]) -> Iterator[Span]:
        """The host inside a problem's name, and the name that a host and the next problem make together."""
        for span in spans:
            if span.type in ("pest", "disease", "pathogen"):
                for match in self._hosts.find(tokens.words[span.first : span.last + 1]):
                    inner = Span(span.first + match.first, span.first + match.last, match.concept.type)
                    if match.exact and inside(inner, span):
                        yield inner
                hosts = (host for host in spans if host.type in HOST_TYPES and host.last + 1 == span.first)
                yield from (span._replace(first=host.first) for host in hosts)


def _crosses(a: Span, b: Span) -> bool:
    return a.first < b.first <= a.last < b.last or b.first < a.first <= b.last < a.last
