"""The one path from torch to the ONNX files that are served, each checked against torch on this machine."""

import logging
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from safetensors.torch import save_model
from torch import Tensor, nn

from components.errors import ModelError
from components.models.card import HEAD_FILE, WEIGHTS_FILE, Card
from components.models.encoder import ENCODER_FILE
from components.models.head import INPUTS
from components.models.runtime import open_session
from training.downloads import downloading
from training.folders import write_digest
from training.networks.base import Inputs, Network
from training.vocabulary import write_tokenizer

_PROBES = ("how do i control aphids in mustard", "सरसों में माहू की दवा", "水稻什么时候施肥")
_LEAST_COSINE, _LEAST_TUNED_COSINE = 0.95, 0.98
"""A head on a frozen encoder learns from its int8 states. One that was tuned with it has seen only the exact ones."""
_TEXT_AXES = {0: "batch", 1: "length"}
Axes = Mapping[str, Mapping[int, str]]


def download_encoder(name: str, layers: int | None = None) -> Any:
    """A SentenceTransformer by its Hugging Face name, or from a folder; with `layers`, only its first so many."""
    from sentence_transformers import SentenceTransformer
    from transformers import AutoConfig

    with downloading("encoder", name, "AGRIQA_ENCODER or --encoder"):
        cut = {"num_hidden_layers": min(layers, AutoConfig.from_pretrained(name).num_hidden_layers)} if layers else {}
        loading = {"attn_implementation": "eager", "dtype": torch.float32}
        return SentenceTransformer(name, device="cpu", model_kwargs=loading, config_kwargs=cut)


class TwoLayers(nn.Module):
    """A transformer as the heads see it: the middle and last layers of each token, and the mean of the last."""

    def __init__(self, transformer: nn.Module) -> None:
        super().__init__()
        self.transformer = transformer

    def forward(self, input_ids: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        layers = self.transformer(input_ids=input_ids, attention_mask=mask, output_hidden_states=True).hidden_states
        last = layers[-1]
        mean = last.mean(1) if mask is None else (last * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return torch.cat([layers[len(layers) // 2], last], -1), mean


def export_encoder(transformer: nn.Module, tokenizer: Any, folder: Path, tuned: bool = False) -> None:
    """Write the quickest form of an encoder that agrees with torch."""
    from onnxruntime.quantization import quantize_dynamic

    folder.mkdir(parents=True, exist_ok=True)
    write_tokenizer(tokenizer, folder)
    module = TwoLayers(transformer).eval()
    probes = [torch.tensor([tokenizer(text)["input_ids"]]) for text in _PROBES]
    with torch.no_grad():
        expected = [module(probe)[1][0].numpy() for probe in probes]
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        full = Path(scratch) / ENCODER_FILE
        _export(module, {"input_ids": probes[0]}, full, {"input_ids": _TEXT_AXES})
        for options in _quantisations(full):
            logging.disable(logging.WARNING)  # the quantiser advises a preprocessing step that changes nothing here
            try:
                quantize_dynamic(full, folder / ENCODER_FILE, per_channel=True, **options)
            finally:
                logging.disable(logging.NOTSET)
            session = open_session(folder / ENCODER_FILE)
            means = [session.run(None, {"input_ids": probe.numpy()})[1][0] for probe in probes]
            if min(map(_cosine, means, expected)) >= (_LEAST_TUNED_COSINE if tuned else _LEAST_COSINE):
                write_digest(folder)
                return
    raise ModelError("The int8 encoder disagrees with torch on this machine. Set AGRIQA_ENCODER to another model.")


def _quantisations(model: Path) -> Iterator[dict[str, Any]]:
    """Options for the quantiser, from the quickest to the most exact."""
    yield {}
    yield {"reduce_range": True}  # x86 processors without VNNI overflow on full-range weights
    graph = onnx.load(model).graph
    narrowing = {
        weight.name for weight in graph.initializer if len(weight.dims) == 2 and weight.dims[0] > weight.dims[1]
    }
    # What enters each feed-forward block's second product can hold outliers that leave int8 no room for the rest.
    exact = [node.name for node in graph.node if node.op_type == "MatMul" and node.input[1] in narrowing]
    del graph
    yield {"nodes_to_exclude": exact}
    yield {"op_types_to_quantize": ["Gather"]}


def export_head(network: Network, probes: Sequence[Inputs], card: Card, folder: Path) -> None:
    """Write a model's folder. The first probe is traced, and all are checked, so give several lengths."""
    folder.mkdir(parents=True, exist_ok=True)
    save_model(network, str(folder / WEIGHTS_FILE))
    axes = {name: {0: "batch"} if name == "mean" else _TEXT_AXES for name in INPUTS}
    export_checked(network, [dict(zip(INPUTS, probe, strict=True)) for probe in probes], folder / HEAD_FILE, axes)
    card.write(folder)


def export_checked(module: nn.Module, probes: Sequence[Mapping[str, Tensor]], path: Path, axes: Axes) -> None:
    """Export any module that returns a tuple of tensors. `axes` names the sizes of each input that may vary."""
    _export(module.eval(), {name: tensor[:1] for name, tensor in probes[0].items()}, path, axes)
    session = open_session(path)
    for probe in probes:
        served = session.run(None, {node.name: probe[node.name].numpy() for node in session.get_inputs()})
        with torch.no_grad():
            expected = module(*probe.values())
        if not all(np.allclose(a, b.numpy(), atol=2e-3, rtol=1e-3) for a, b in zip(served, expected, strict=True)):
            raise ModelError(f"The exported {path.name} disagrees with torch. Check the versions in constraints.txt.")


def _export(module: nn.Module, inputs: Mapping[str, Tensor], path: Path, axes: Axes) -> None:
    with warnings.catch_warnings(action="ignore"):  # the tracer warns of every Python condition that it fixes
        torch.onnx.export(
            module, tuple(inputs.values()), path, input_names=list(inputs), dynamic_axes=axes, dynamo=False
        )


def _cosine(a: Any, b: Any) -> float:
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b)))
