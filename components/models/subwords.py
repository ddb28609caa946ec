"""Words as an encoder's tokens."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from components.errors import ModelError
from components.question import Ids
from components.text import Word, is_han

TOKENIZER_FILE, SENTENCEPIECE_FILE = "tokenizer.json", "sentencepiece.model"
MAX_TOKENS = 256
Splitter = Callable[[str], tuple[list[int], list[tuple[int, int]]]]
"""Gives a text's token ids, and their offsets."""


class Subwords(NamedTuple):
    """Token ids, and for each word the places of its first and last token."""

    ids: list[int]
    edges: Ids


def split_subwords(splitter: Splitter, found: Sequence[Word]) -> list[Subwords]:
    """Encode the normal forms, so that case and spacing change nothing. A long text is halved until its parts fit."""
    text, bounds, after_han = "", [], False
    for word in found:
        han = is_han(word.text)
        text += "" if not text or (han and after_han) else " "
        bounds.append((len(text), len(text) + len(word.text) - 1))
        text += word.text
        after_han = han
    ids, offsets = splitter(text)
    if len(ids) >= MAX_TOKENS and (half := len(found) // 2):
        return split_subwords(splitter, found[:half]) + split_subwords(splitter, found[half:])
    # A character that starts a word can be two tokens, a space marker and itself; the later one wins.
    token_at = [len(ids) - 1] * len(text)
    for token, (start, end) in enumerate(offsets):
        token_at[start:end] = [token] * (end - start)
    return [Subwords(ids, np.array([(token_at[first], token_at[last]) for first, last in bounds]))]


def load_splitter(folder: Path) -> Splitter:
    """SentencePiece where the encoder has its file: it holds a multilingual vocabulary in a fifth of the memory."""
    path = folder / SENTENCEPIECE_FILE
    try:
        return sentencepiece_splitter(path) if path.exists() else tokenizers_splitter(folder / TOKENIZER_FILE)
    except Exception as error:  # tokenizers raises the bare class
        raise ModelError(f"Cannot load the tokenizer in {folder}. Delete the folder to have it made again.") from error


def tokenizers_splitter(path: Path) -> Splitter:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)

    def split(text: str) -> tuple[list[int], list[tuple[int, int]]]:
        encoded = tokenizer.encode(text)
        return encoded.ids, encoded.offsets

    return split


def sentencepiece_splitter(path: Path) -> Splitter:
    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_proto=path.read_bytes())
    first, last, room = processor.bos_id(), processor.eos_id(), MAX_TOKENS - 2

    def split(text: str) -> tuple[list[int], list[tuple[int, int]]]:
        encoded = processor.encode(text, return_type="offset_mapping")
        return [first, *encoded["ids"][:room], last], [(0, 0), *encoded["offsets"][:room]]

    return split
