"""Fits the default pointer network."""

from pathlib import Path

from components.lexicon import Lexicon
from training.defaults import default_card, fit_head
from training.folders import encoder_of
from training.generator import read_templates
from training.loop import Recipe
from training.networks.pointer import PointerNet, targets_of
from training.spans.examples import read_sentences, span_examples

EXAMPLE_COUNT = 20_000
_RECIPE = Recipe(epochs=3, batch_size=48, learning_rate=4e-3)


def fit_default(extractor: Path, folder: Path, count: int = EXAMPLE_COUNT) -> None:
    """On the encoder of the default extractor."""
    texts, spans = span_examples(Lexicon.load(), count, _RECIPE.seed)
    types = sorted({span.type for found in spans for span in found})
    card = default_card("spans", {"types": types}, len(read_templates()) + len(read_sentences()), count)
    fit_head(
        card,
        lambda size: PointerNet(size, len(types)),
        texts,
        targets_of(spans, types),
        _RECIPE,
        encoder_of(extractor),
        folder,
    )
