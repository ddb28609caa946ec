from pathlib import Path

import pytest

from components.models.subwords import (
    MAX_TOKENS,
    SENTENCEPIECE_FILE,
    TOKENIZER_FILE,
    sentencepiece_splitter,
    split_subwords,
    tokenizers_splitter,
)
from components.text import words
from indexing.files import RecordFile
from training.folders import encoder_of

STARTER = Path(__file__).parents[2] / "indexing" / "starter"


@pytest.fixture(scope="module")
def splitters(models):
    folder = encoder_of(Path(models.router))
    return sentencepiece_splitter(folder / SENTENCEPIECE_FILE), tokenizers_splitter(folder / TOKENIZER_FILE)


def test_sentencepiece_splits_as_the_encoders_own_tokenizer_does(splitters):
    texts = [text for path in STARTER.glob("*.csv") for r in RecordFile(path) for text in (r.question, r.answer)]
    for text in [*texts, "x" * 3_000, "𩸽 <s> ½", "aphids " * 600]:
        ours, theirs = ([(p.ids, p.edges.tolist()) for p in split_subwords(s, words(text))] for s in splitters)
        assert ours == theirs
        assert all(len(ids) <= MAX_TOKENS for ids, _ in ours)
