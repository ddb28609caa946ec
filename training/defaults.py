"""Fits the default models from the project's own lexicon and examples. The only use of torch outside training."""

import os
import uuid
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import torch
from numpy.typing import ArrayLike
from tqdm import tqdm

from components.lexicon import Lexicon
from components.models.card import Card
from components.models.encoder import Encoder, load_encoder
from components.models.familiar import FamiliarWords
from components.models.tags import tag_set, to_tags
from components.question import Tokens
from components.text import words
from training.export import download_encoder, export_encoder, export_head
from training.generator import SLOT, Example, Generator, read_context, read_templates
from training.loop import Recipe, fit
from training.networks.base import Network
from training.networks.bilstm_crf import BEBiLSTMCRF
from training.networks.blended import BlendedBERNN
from training.networks.cwpt_sbert import CWPTSBERT
from training.samples import Labelled, Sample, encode_samples, stack

EXAMPLE_COUNT = 33_000
_RECIPES = {
    "router": Recipe(epochs=5, batch_size=80),
    "extractor": Recipe(epochs=4, batch_size=96, learning_rate=6e-3),
    "embedder": Recipe(epochs=1, batch_size=256, learning_rate=3e-3),
}
_SHARES = {"export": 11, "encode": 27, "router": 38, "extractor": 21, "embedder": 3}
BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


def fit_defaults(encoder_name: str, encoder_folder: Path, folder: Path, count: int = EXAMPLE_COUNT) -> None:
    """Write `folder`/router, extractor and embedder, and the encoder if `encoder_folder` does not exist yet."""
    source = None if encoder_folder.exists() else download_encoder(encoder_name)
    with tqdm(total=100.001, desc="Fitting the default models, once", bar_format=BAR) as bar:

        def stage(name: str) -> Callable[[float], object]:
            return lambda share: bar.update(share * _SHARES[name])

        if source is not None:
            draft = encoder_folder.with_suffix(".draft")
            export_encoder(source[0].auto_model, source.tokenizer, draft)
            draft.rename(encoder_folder)
            del source
        stage("export")(1)
        templates = read_templates()
        examples = list(Generator(Lexicon.load()).examples(templates, count))
        samples = encode_samples(Encoder(encoder_folder), [example.tokens for example in examples], stage("encode"))
        for kind, task in (("router", _router), ("extractor", _extractor), ("embedder", _embedder)):
            recipe = _RECIPES[kind]
            torch.manual_seed(recipe.seed)
            network, labels, targets = task(examples, samples[0])
            card = default_card(kind, labels, len(templates), count)
            shown = _often_without_hints(samples) if kind == "extractor" else samples
            _fit_and_export(network, shown, targets, recipe, stage(kind), card, encoder_folder, folder / kind)
        texts = [template.text for template in templates] + [row["text"] for row in read_context()]
        FamiliarWords.of(words(SLOT.sub(",", text)) for text in texts).write(folder / "router")


def _often_without_hints(samples: Sequence[Sample]) -> list[Sample]:
    """The extractor matters most for the names that the lexicon lacks, and with hints it need not learn any."""
    return [sample if at % 4 else sample._replace(hints=sample.hints * 0) for at, sample in enumerate(samples)]


def default_card(kind: str, labels: dict[str, list[str]], templates: int, examples: int) -> Card:
    data = {"source": "model-written examples", "templates": templates, "examples": examples}
    return Card(kind, f"default-{uuid.uuid4().hex[:8]}", "", labels, data)


def fit_head(
    card: Card,
    make: Callable[[int], Network],
    texts: Sequence[Tokens],
    targets: Sequence[ArrayLike],
    recipe: Recipe,
    encoder: Path,
    folder: Path,
) -> None:
    """Fit one more default model, on examples of its own. `make` is given the size of a word's state."""
    with tqdm(total=100.001, desc=f"Fitting the default {card.kind} model, once", bar_format=BAR) as bar:
        samples = encode_samples(load_encoder(encoder), texts, lambda share: bar.update(40 * share))
        torch.manual_seed(recipe.seed)
        network = make(samples[0].states.shape[-1])
        _fit_and_export(network, samples, targets, recipe, lambda share: bar.update(60 * share), card, encoder, folder)


def _fit_and_export(
    network: Network,
    samples: Sequence[Sample],
    targets: Sequence[ArrayLike],
    recipe: Recipe,
    advance: Callable[[float], object],
    card: Card,
    encoder: Path,
    folder: Path,
) -> None:
    scores = {"training_loss": fit(network, Labelled(samples, targets), recipe, advance).losses}
    card = replace(card, encoder=os.path.relpath(encoder, folder), settings=asdict(recipe), scores=scores)
    export_head(network, [stack([sample]) for sample in samples[:8]], card, folder)


_Task = tuple[Network, dict[str, list[str]], Sequence[ArrayLike]]


def _router(examples: Sequence[Example], probe: Sample) -> _Task:
    labels = {
        name: sorted({getattr(example, name) for example in examples}) for name in ("category", "aspect", "topic")
    }
    ids = {name: {label: at for at, label in enumerate(names)} for name, names in labels.items()}
    targets = [[ids[name][getattr(example, name)] for name in labels] for example in examples]
    return BlendedBERNN(probe.states.shape[-1], [len(names) for names in labels.values()]), labels, targets


def _extractor(examples: Sequence[Example], probe: Sample) -> _Task:
    tags = tag_set(span.type for example in examples for span in example.spans)
    ids = {tag: at for at, tag in enumerate(tags)}
    targets = [[ids[tag] for tag in to_tags(example.spans, len(example.tokens.words))] for example in examples]
    return BEBiLSTMCRF(probe.states.shape[-1], tags), {"tags": tags}, targets


def _embedder(examples: Sequence[Example], probe: Sample) -> _Task:
    ids: dict[tuple[str, ...], int] = {}
    targets = [ids.setdefault(example.need, len(ids)) for example in examples]
    return CWPTSBERT(probe.states.shape[-1], len(probe.mean)), {}, targets
