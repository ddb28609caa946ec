import numpy as np
import torch

from components.models.encoder import Encoder
from components.text import words
from training.export import TwoLayers, download_encoder, export_encoder


def test_an_encoder_whose_outliers_defeat_int8_still_exports_faithfully(tiny_encoder, tmp_path):
    source = download_encoder(tiny_encoder)
    transformer = source[0].auto_model.eval()
    with torch.no_grad():
        for layer in transformer.encoder.layer:
            layer.output.dense.weight *= 200
            layer.intermediate.dense.bias[0], layer.output.dense.weight[:, 0] = 1_000, 0
        ids = torch.tensor([source.tokenizer("stem borer in rice")["input_ids"]])
        expected = TwoLayers(transformer)(ids)[1][0].numpy()

    export_encoder(transformer, source.tokenizer, tmp_path, tuned=True)

    [(_, mean)] = Encoder(tmp_path).encode([words("stem borer in rice")])
    assert mean @ expected / np.linalg.norm(mean) / np.linalg.norm(expected) > 0.98
