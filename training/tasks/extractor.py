"""BE-BiLSTM-CRF on texts with their entities."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from components.models.card import Card
from components.models.tags import outermost, tagged_spans, to_spans
from training.backbones import Backbone
from training.baselines import HMMTagger
from training.labelled import Tagged, word_spans
from training.loop import Curve
from training.metrics import Evaluation
from training.networks.base import Network
from training.networks.bilstm_crf import BEBiLSTMCRF
from training.networks.variants import EncoderCRF, PlainBiLSTM
from training.splits import Splits
from training.tasks.tagging import TaggingTask
from training.tasks.text import purpose_of


class ExtractorTask(TaggingTask):
    def train(self, data: Splits[Tagged], card: Card, folder: Path) -> Curve:
        source = self.source(card.kind)
        if source and set(self._tags) <= set(Card.read(source).labels["tags"]):
            return self._continued(source, data, card, folder)
        self.encode(data)
        network, curve = self.fit_crf("BE-BiLSTM-CRF", BEBiLSTMCRF, self.backbone, self._samples, data)
        card = replace(card, labels={"tags": self._tags}, purpose=purpose_of(self._tags))
        self.backbone.export(network, card, folder)
        return curve

    def evaluate(self, folder: Path, rows: Sequence[Tagged]) -> Evaluation:
        texts = self.tokens(row.text for row in rows)
        return self.scored(
            rows, texts, self.served(folder, texts, partial(tagged_spans, Card.read(folder).labels["tags"]))
        )

    def baselines(self, data: Splits[Tagged]) -> dict[str, float]:
        texts, bare = self.tokens(row.text for row in data.test), Backbone(self.run)
        learned = [[word.text for word in window.text.words] for window in self._windows]
        hmm = HMMTagger(learned, [window.path for window in self._windows], self._tags)
        paths = (hmm.tag([word.text for word in text.words]) for text in texts)
        found = {"HMM": [to_spans([self._tags[at] for at in path]) for path in paths]}
        for name, head, backbone, samples in (
            ("BiLSTM", PlainBiLSTM, bare, bare.samples(self._texts)),
            ("BERT-CRF", EncoderCRF, self.backbone, self._samples),
        ):
            network, _ = self.fit_crf(name, head, backbone, samples, data)
            found[name] = backbone.predict(network, backbone.samples(texts), partial(tagged_spans, self._tags))
        return {name: self.scored(data.test, texts, spans).score for name, spans in found.items()}

    def _continued(self, source: Path, data: Splits[Tagged], card: Card, folder: Path) -> Curve:
        """The model keeps its spans of the types that the data does not mark."""
        self.stand_on(source)
        self.encode(data)
        decode, dev = partial(tagged_spans, Card.read(source).labels["tags"]), self._samples[len(self._windows) :]
        examples = []
        for example, row in zip(self.as_read([row.text for row in data.train]), data.train, strict=True):
            kept = [span for span in example.spans if span.type not in self._types]
            examples.append(replace(example, spans=outermost(word_spans(row.entities, example.tokens.words) + kept)))

        def score(network: Network) -> float:
            return self.scored(data.dev, self._dev, self.backbone.predict(network, dev, decode)).score

        return self.go_on(source, examples, score, card, folder)
