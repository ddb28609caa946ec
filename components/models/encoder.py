"""The int8 transformer whose one pass feeds every head."""

from collections.abc import Sequence
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from components.models.runtime import map_batches, open_session
from components.models.subwords import load_splitter, split_subwords
from components.question import Encoding
from components.text import Word

ENCODER_FILE, DIGEST_FILE = "encoder.onnx", "digest.txt"


class Encoder:
    """Gives each word the states of the middle and last layers, averaged over its first and last token."""

    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / ENCODER_FILE)
        self._splitter = load_splitter(folder)

    def encode(self, texts: Sequence[Sequence[Word]]) -> list[Encoding]:
        parts = [split_subwords(self._splitter, found) for found in texts]
        subwords = [part for text in parts for part in text]

        def run(batch: list[int]) -> list[Encoding]:
            states, means = self._session.run(None, {"input_ids": np.array([subwords[at].ids for at in batch])})
            return [
                Encoding((state[subwords[at].edges[:, 0]] + state[subwords[at].edges[:, 1]]) * 0.5, mean)
                for at, state, mean in zip(batch, states, means, strict=True)
            ]

        done = iter(map_batches(run, [len(item.ids) for item in subwords]))
        return [_joined([next(done) for _ in text]) for text in parts]


def _joined(parts: Sequence[Encoding]) -> Encoding:
    """The mean is that of the text's first part."""
    return parts[0] if len(parts) == 1 else Encoding(np.concatenate([part.states for part in parts]), parts[0].mean)


def encoder_key(folder: Path) -> str:
    """Equal for copies of one encoder, so that it is loaded and run once however many models bring it."""
    digest = folder / DIGEST_FILE
    return digest.read_text(encoding="ascii") if digest.exists() else str(folder)


_loaded: WeakValueDictionary[str, Encoder] = WeakValueDictionary()


def load_encoder(folder: Path) -> Encoder:
    key = encoder_key(folder)
    return _loaded.get(key) or _loaded.setdefault(key, Encoder(folder))
