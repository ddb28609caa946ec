"""A model's folder holds all that it needs, its encoder included, so it can be copied to another machine."""

import hashlib
import os
import shutil
from pathlib import Path

from components.models.card import Card
from components.models.encoder import DIGEST_FILE, ENCODER_FILE
from components.models.subwords import SENTENCEPIECE_FILE, TOKENIZER_FILE

ENCODER_FOLDER, TRANSFORMER_FOLDER = "encoder", "transformer"


def encoder_of(model: Path) -> Path:
    return (model / Card.read(model).encoder).resolve()


def write_digest(encoder: Path) -> None:
    digests = []
    for name in (ENCODER_FILE, SENTENCEPIECE_FILE if (encoder / SENTENCEPIECE_FILE).exists() else TOKENIZER_FILE):
        with (encoder / name).open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest()[:32])
    (encoder / DIGEST_FILE).write_text("".join(digests), encoding="ascii")


def bring_encoder(encoder: Path, model: Path) -> None:
    """Put an encoder in a model's folder. Links take no space, and outlive the folder that they came from."""
    if not (encoder / DIGEST_FILE).exists():
        write_digest(encoder)
    shutil.copytree(encoder, model / ENCODER_FOLDER, copy_function=_link)


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
