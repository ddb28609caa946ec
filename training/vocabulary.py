"""Writes an encoder's tokenizer."""

import base64
import json
from pathlib import Path
from typing import Any

from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

from components.models.subwords import SENTENCEPIECE_FILE, TOKENIZER_FILE, sentencepiece_splitter

_PROBES = ("how do i control aphids , at 2.5 ml", "सरसों में माहू की दवा", "水稻什么时候施肥 npk", "қой шешегі 𩸽")


def write_tokenizer(tokenizer: Any, folder: Path) -> None:
    """Write a Hugging Face tokenizer, and also its SentencePiece form if it has one that gives the same tokens."""
    tokenizer.backend_tokenizer.save(str(folder / TOKENIZER_FILE))
    saved = json.loads((folder / TOKENIZER_FILE).read_text(encoding="utf-8"))
    model, characters = saved["model"], (saved["normalizer"] or {}).get("precompiled_charsmap")
    if model["type"] != "Unigram" or not characters or model["unk_id"] is None or model.get("byte_fallback"):
        return
    proto, kinds = ModelProto(), ModelProto.SentencePiece
    special = {token["id"]: kinds.CONTROL for token in saved["added_tokens"]} | {model["unk_id"]: kinds.UNKNOWN}
    for at, (piece, score) in enumerate(model["vocab"]):
        proto.pieces.add(piece=piece, score=score, type=special.get(at, kinds.NORMAL))
    proto.normalizer_spec.precompiled_charsmap = base64.b64decode(characters)
    (path := folder / SENTENCEPIECE_FILE).write_bytes(proto.SerializeToString())
    split = sentencepiece_splitter(path)
    if any(split(text)[0] != tokenizer(text)["input_ids"] for text in _PROBES):
        path.unlink()
