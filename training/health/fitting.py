"""Fits the default animal-health classifier."""

from pathlib import Path

import torch

from components.health import subclasses, with_question_words
from components.lexicon import Lexicon
from components.router import OWN_LABELS
from training.defaults import default_card, fit_head
from training.folders import encoder_of
from training.health.examples import health_examples, read_health_templates
from training.loop import Recipe
from training.networks.dff_sdqc import DFFSDQC

EXAMPLE_COUNT = 8_000
_RECIPE = Recipe(epochs=4, batch_size=48, learning_rate=3e-3)


def fit_default(extractor: Path, folder: Path, count: int = EXAMPLE_COUNT) -> None:
    """On the encoder of the default extractor."""
    rows, texts = health_examples(Lexicon.load(), count, _RECIPE.seed)
    labels = sorted(subclasses())
    fit_head(
        default_card("health", {OWN_LABELS: labels}, len(read_health_templates()), count),
        lambda state_size: DFFSDQC(state_size, torch.ones(len(labels)), labels),
        list(map(with_question_words, texts)),
        [labels.index(row.label) for row in rows],
        _RECIPE,
        encoder_of(extractor),
        folder,
    )
