"""Fits the relation classifier on the entities that the default extractor finds, mistakes and all."""

import os
import uuid
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.torch import load_model
from tqdm import tqdm

from components.extractor import BEBiLSTMCRFExtractor
from components.facts.pairs import RELATIONS, marked, pairs_of, with_amounts
from components.lexicon import Lexicon
from components.linker import ConceptLinker
from components.models.card import WEIGHTS_FILE, Card
from components.models.head import tokens_of
from components.question import Question
from training.defaults import BAR
from training.export import export_head
from training.loop import Recipe, fit
from training.networks.bilstm_crf import BEBiLSTMCRF
from training.networks.relations import RelationNetwork
from training.relations.examples import Writer
from training.samples import Labelled, Sample, stack

SENTENCE_COUNT = 5_000
_CHUNK = 250
_RECIPE = Recipe(epochs=3)
_READING_SHARE = 40


def fit_default(extractor_folder: Path, folder: Path, count: int = SENTENCE_COUNT) -> None:
    writer, extractor = Writer(Lexicon.load()), BEBiLSTMCRFExtractor(str(extractor_folder))
    samples, targets = [], []
    with tqdm(total=100.001, desc="Fitting the relation classifier, once", bar_format=BAR) as bar:
        for start in range(0, count, _CHUNK):
            sentences = [writer.sentence() for _ in range(min(_CHUNK, count - start))]
            tagged = extractor.run([Question(sentence.text) for sentence in sentences])["questions"]
            for sentence, question in zip(sentences, ConceptLinker().run(tagged)["questions"], strict=True):
                tokens, mentions = tokens_of(question), with_amounts(question.text, question.mentions)
                [(states, mean)] = question.encodings.values()
                encoded = torch.from_numpy(states).half(), torch.from_numpy(mean)
                for pair in pairs_of(mentions):
                    if (related := sentence.related(pair)) is not None:
                        samples.append(Sample(*encoded, tokens.pieces, marked(tokens, mentions, pair)))
                        targets.append(related)
            bar.update(_READING_SHARE * len(sentences) / count)
        torch.manual_seed(_RECIPE.seed)
        source, state_size = extractor.head().card, samples[0].states.shape[-1]
        tagger = BEBiLSTMCRF(state_size, source.labels["tags"])
        load_model(tagger, extractor_folder / WEIGHTS_FILE)
        network = RelationNetwork(tagger, state_size)
        curve = fit(
            network, Labelled(samples, targets), _RECIPE, lambda share: bar.update(share * (100 - _READING_SHARE))
        )
    card = Card(
        "relations",
        version=f"default-{uuid.uuid4().hex[:8]}",
        encoder=os.path.relpath(extractor_folder / source.encoder, folder),
        labels={"relations": list(RELATIONS)},
        data={"source": "model-written sentences", "templates": len(writer.templates), "pairs": len(samples)},
        settings={"extractor": source.version, **asdict(_RECIPE)},
        scores={"training_loss": curve.losses},
    )
    export_head(network, [stack([sample]) for sample in samples[:: len(samples) // 8]], card, folder)
