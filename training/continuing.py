"""Goes on training a model that answers, on new examples mixed with generated ones, so that it forgets no language."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from components.errors import ModelError
from components.models.card import WEIGHTS_FILE, Card
from components.models.familiar import FAMILIAR_FILE, FamiliarWords
from components.models.tags import to_tags
from training.backbones import Backbone, Tunable
from training.checks import generated
from training.generator import Example
from training.loop import Batch, Batches, Curve, Recipe, Tensors
from training.networks.base import Network
from training.networks.bilstm_crf import BEBiLSTMCRF
from training.networks.blended import BlendedBERNN
from training.networks.cwpt_sbert import CWPTSBERT
from training.run import Home
from training.samples import Labelled, pooled

REHEARSAL_SEED = 7
_FEWEST_REHEARSED, _MOST_REHEARSED = 600, 16_000
_ENCODER_RATE = 1e-5
_RECIPES = {
    "router": Recipe(epochs=2, learning_rate=1e-3),
    "extractor": Recipe(epochs=1, learning_rate=1e-3),
    "embedder": Recipe(epochs=1, batch_size=256, learning_rate=5e-4),
    "health": Recipe(epochs=4, batch_size=32, learning_rate=1e-3),
    "spans": Recipe(epochs=4, batch_size=32, learning_rate=1e-3),
}
_POOL = 4


def rehearsed(new: int) -> int:
    """How many generated examples to mix with so many new ones."""
    return min(max(new, _FEWEST_REHEARSED), _MOST_REHEARSED)


def rehearsal(home: Home, new: int) -> list[Example]:
    return generated(home, rehearsed(new), REHEARSAL_SEED)


def continuing_recipe(backbone: Backbone, kind: str, epochs: int | None = None) -> Recipe:
    usual, rate = _RECIPES[kind], _ENCODER_RATE if isinstance(backbone, Tunable) else None
    return backbone.run.recipe(replace(usual, epochs=epochs or usual.epochs, encoder_rate=rate))


def load_weights(head: Network, source: Path) -> None:
    try:
        head.load_state_dict(load_file(source / WEIGHTS_FILE))
    except (OSError, RuntimeError) as error:
        raise ModelError(f"Cannot go on from {source}. Run `agriqa models activate defaults`, and retry.") from error


class Continuation:
    """The model in the folder `source`, with its labels and weights, on a backbone."""

    def __init__(self, source: Path, backbone: Backbone) -> None:
        self._source, self._backbone, self.card = source, backbone, Card.read(source)
        labels, size = self.card.labels, backbone.state_size
        backbone.run.seed()
        head: Network
        if self.card.kind == "router":
            head = BlendedBERNN(size, [len(names) for names in labels.values()])
        elif self.card.kind == "extractor":
            head = BEBiLSTMCRF(size, labels["tags"])
        else:
            head = CWPTSBERT(size, backbone.vector_size)
        load_weights(head, source)
        self.network = backbone.under(head)

    def fit(
        self,
        examples: Sequence[Example],
        samples: Sequence[Any],
        score: Callable[[], float] | None = None,
        epochs: int | None = None,
    ) -> Curve:
        kind = self.card.kind
        recipe = continuing_recipe(self._backbone, kind, epochs)
        return self._backbone.run.fit(f"the {kind}", self.network, self._batches(examples, samples), recipe, score)

    def export(self, card: Card, folder: Path, familiar: Sequence[str] = ()) -> None:
        """A router takes the words that it knew, and the `familiar` ones."""
        settings = card.settings | {"started_from": self.card.version}
        self._backbone.export(self.network, replace(card, labels=self.card.labels, settings=settings), folder)
        if self.card.kind == "router":
            known = (self._source / FAMILIAR_FILE).read_text(encoding="utf-8").split()
            FamiliarWords([*known, *familiar]).write(folder)

    def _batches(self, examples: Sequence[Example], samples: Sequence[Any]) -> Batches:
        if self.card.kind == "embedder":
            return _NearMisses(examples, samples, self._backbone)
        ids = {name: {label: at for at, label in enumerate(names)} for name, names in self.card.labels.items()}
        if self.card.kind == "router":
            targets = [[ids[name].get(getattr(example, name)) for name in ids] for example in examples]
        else:
            targets = [[ids["tags"].get(tag) for tag in to_tags(e.spans, len(e.tokens.words))] for e in examples]
        # A user's lexicon can bring labels that the model has no output for.
        kept: list[Any] = [pair for pair in zip(samples, targets, strict=True) if None not in pair[1]]
        return Labelled([sample for sample, _ in kept], [target for _, target in kept], self._backbone.stack)


class _NearMisses:
    """Batches of few aspects, so that a question's negatives differ from it in little but their subject."""

    def __init__(self, examples: Sequence[Example], samples: Sequence[Any], backbone: Backbone) -> None:
        ids: dict[tuple[str, ...], int] = {}
        self._needs = torch.tensor([ids.setdefault(example.need, len(ids)) for example in examples])
        self._aspects, self._samples, self._stack = [e.aspect for e in examples], samples, backbone.stack

    def __call__(self, size: int, rng: random.Random) -> list[Batch]:
        return [partial(self._batch, places) for places in pooled(self._aspects, size, _POOL, rng)]

    def _batch(self, places: list[int]) -> tuple[Tensors, torch.Tensor]:
        return self._stack([self._samples[at] for at in places]), self._needs[places]
