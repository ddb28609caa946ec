"""What stands under a head while it learns: a frozen encoder, one that learns with it, or none."""

import copy
import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from components.models.card import Card
from components.models.encoder import Encoder, load_encoder
from components.models.runtime import equal_length_batches
from components.models.subwords import Splitter, Subwords, load_splitter, split_subwords
from components.models.tokens import tokenise
from components.question import Floats, Ids, Tokens
from training.export import TwoLayers, download_encoder, export_encoder, export_head
from training.folders import ENCODER_FOLDER, TRANSFORMER_FOLDER, bring_encoder
from training.loop import Tensors, mixed_precision, moved
from training.networks.base import Inputs, Network
from training.run import Run, progress
from training.samples import Sample, encode_samples, padded, stack
from training.vocabulary import write_tokenizer

T = TypeVar("T")
Decode = Callable[[list[Floats]], Iterable[T]]
"""Turns a network's outputs for a batch into one result for each text."""
Tokenise = Callable[[Iterable[str]], list[Tokens]]
_PROBES = ("aphids", "how do i control aphids in mustard", "水稻什么时候施肥")
_WORDS_PER_BATCH = 2_048
_LAYER = re.compile(r"\.(\d+)\.")


class Backbone:
    """No encoder: the head has the words' pieces and hints alone. The others add an encoder's states."""

    state_size = vector_size = 1

    def __init__(self, run: Run) -> None:
        self.run = run

    def samples(self, texts: Sequence[Tokens]) -> Sequence[Any]:
        return [Sample(torch.zeros(len(t.words), 1), torch.zeros(1), t.pieces, t.hints) for t in texts]

    def stack(self, samples: Sequence[Any]) -> Tensors:
        return stack(samples)

    def under(self, head: Network) -> Network:
        """The network to fit."""
        return head

    def around(self, network: Network, wrap: Callable[[Network], Network]) -> Network:
        """A fitted network with its head wrapped."""
        return Tuned(network.encoder, wrap(network.head)) if isinstance(network, Tuned) else wrap(network)

    def predict(self, network: Network, samples: Sequence[Any], decode: Decode[T]) -> list[T]:
        """What `Head.run` gives for an exported model, but in torch."""
        device, placed = next(network.parameters()).device, dict[int, T]()
        with torch.no_grad(), mixed_precision(device, isinstance(network, Tuned)):
            for batch in equal_length_batches((len(sample.pieces) for sample in samples), _WORDS_PER_BATCH):
                outputs = network(*moved(self.stack([samples[at] for at in batch]), device))
                arrays = [output.float().cpu().numpy() for output in outputs]
                placed |= dict(zip(batch, decode(arrays), strict=True))
        return [placed[at] for at in range(len(samples))]

    def export(self, network: Network, card: Card, folder: Path, tokens: Tokenise | None = None) -> None:
        """Write the folder of a model that `under` made. `tokens` is for a head with hints of its own."""
        head = self._write_encoder(network, folder)
        texts = tokens(_PROBES) if tokens else [tokenise(text, self.run.home.lexicon) for text in _PROBES]
        probes = [stack([sample] * 2) for sample in encode_samples(load_encoder(folder / ENCODER_FOLDER), texts)]
        export_head(head, probes[::-1], replace(card, encoder=ENCODER_FOLDER), folder)

    def _write_encoder(self, network: Network, folder: Path) -> Network:
        raise NotImplementedError("A model without an encoder is only a baseline.")


class Frozen(Backbone):
    """The int8 encoder that will serve, run once over the data."""

    def __init__(self, run: Run, folder: Path) -> None:
        super().__init__(run)
        self.folder = folder
        self._encoder: Encoder = load_encoder(folder)
        states, mean = self._encoder.encode([tokenise("a", run.home.lexicon).words])[0]
        self.state_size, self.vector_size = states.shape[-1], len(mean)

    def samples(self, texts: Sequence[Tokens]) -> Sequence[Any]:
        with progress(f"Encoding {len(texts):,} texts") as advance:
            return encode_samples(self._encoder, texts, advance)

    def _write_encoder(self, network: Network, folder: Path) -> Network:
        bring_encoder(self.folder, folder)
        return network


class Subworded(NamedTuple):
    parts: list[Subwords]
    pieces: Ids
    hints: Ids


class Tuned(Network):
    """An encoder and a head, trained end to end. It gives the head what `Encoder` will give it when served."""

    def __init__(self, encoder: TwoLayers, head: Network) -> None:
        super().__init__()
        self.encoder, self.head = encoder, head

    def forward(self, *batch: Tensor) -> Any:
        inputs = self._encoded(*batch)
        with torch.autocast("cpu", enabled=False):
            return self.head(*inputs)

    def loss(self, inputs: Tensors, targets: Tensor) -> Tensor:
        encoded = self._encoded(*inputs)
        with torch.autocast("cpu", enabled=False):
            return self.head.loss(encoded, targets)

    def _encoded(self, *batch: Tensor) -> Inputs:
        ids, mask, edges, firsts, pieces, hints = batch
        states, means = self.encoder(ids, mask)
        return Inputs(states.flatten(0, 1)[edges].float().mean(2), means[firsts].float(), pieces, hints)


class Tunable(Backbone):
    """Any Hugging Face encoder. Its embeddings stay frozen, which keeps the words that the data lacks in place."""

    def __init__(self, run: Run, name: str, layers: int | None) -> None:
        super().__init__(run)
        source = download_encoder(name, layers)
        self.transformer, self.tokenizer = source[0].auto_model, source.tokenizer
        self.vector_size = self.transformer.config.hidden_size
        self.state_size = 2 * self.vector_size
        for part, weight in self.transformer.named_parameters():
            layer = _LAYER.search(part)
            weight.requires_grad = int(layer[1]) >= run.options.freeze if layer else False

    @cached_property
    def _splitter(self) -> Splitter:
        write_tokenizer(self.tokenizer, self.run.scratch)
        return load_splitter(self.run.scratch)

    def samples(self, texts: Sequence[Tokens]) -> Sequence[Any]:
        return [Subworded(split_subwords(self._splitter, t.words), t.pieces, t.hints) for t in texts]

    def stack(self, samples: Sequence[Subworded]) -> Tensors:
        parts = [part.ids for sample in samples for part in sample.parts]
        mask = padded([[1] * len(ids) for ids in parts])
        ids = padded(parts).masked_fill(mask == 0, self.tokenizer.pad_token_id or 0)
        firsts = np.cumsum([0, *(len(sample.parts) for sample in samples[:-1])])
        edges = [
            np.concatenate([part.edges + row * ids.shape[1] for row, part in enumerate(sample.parts, first)])
            for first, sample in zip(firsts, samples, strict=True)
        ]
        pieces, hints = padded([s.pieces for s in samples]), padded([s.hints for s in samples])
        return ids, mask, padded(edges), torch.from_numpy(firsts), pieces, hints

    def under(self, head: Network) -> Network:
        """Each network gets a copy of the encoder, so that a baseline starts where the model did."""
        return Tuned(TwoLayers(copy.deepcopy(self.transformer)), head)

    def _write_encoder(self, network: Network, folder: Path) -> Network:
        tuned: Any = network
        export_encoder(tuned.encoder.transformer, self.tokenizer, folder / ENCODER_FOLDER, tuned=True)
        for part in (tuned.encoder.transformer, self.tokenizer):
            part.save_pretrained(folder / TRANSFORMER_FOLDER)
        head: Network = tuned.head
        return head


def backbone_for(run: Run, tuned_layers: int | None = None) -> Backbone:
    """The backbone that the options ask for. `tuned_layers` is the depth that the model's paper fine-tunes."""
    options = run.options
    name = options.encoder or run.home.encoder
    if options.finetune:
        return Tunable(run, name, options.layers or tuned_layers)
    if not (options.encoder or options.layers):
        return Frozen(run, run.shared_encoder)
    if not (folder := run.scratch / ENCODER_FOLDER).exists():
        source, draft = download_encoder(name, options.layers), folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        export_encoder(source[0].auto_model, source.tokenizer, draft)
        draft.rename(folder)
    return Frozen(run, folder)
