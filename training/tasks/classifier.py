"""What the tasks share that give a text one label."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from components.errors import InputError
from components.health import class_of
from components.models.card import Card
from components.question import Floats
from components.router import OWN_LABELS
from training.backbones import Backbone, Tunable
from training.baselines import commonest, mostly_chinese, tfidf_svm
from training.labelled import Text, read_texts, require_classes
from training.loop import Curve
from training.metrics import Evaluation, score_classes
from training.networks.base import Network
from training.networks.ngrams import NGrams, WideAndDeep
from training.pretraining import adapt_encoder
from training.samples import Labelled
from training.splits import Splits, read_splits
from training.synonyms import augmented
from training.tasks.text import TextTask, purpose_of

MakeHead = Callable[[int, Tensor], Network]
"""From the size of a word's state, and each class's weight in the loss."""
_SHARES = np.arange(0, 8.1, 0.25)
_USUAL_SHARE, _ENOUGH_TO_CHOOSE = 3.0, 500


class ClassifierTask(TextTask[Text]):
    metric = "accuracy"
    name: ClassVar[str]
    _output = OWN_LABELS

    @abstractmethod
    def head(self, state_size: int, class_weights: Tensor) -> Network: ...

    @abstractmethod
    def parts_left_out(self) -> dict[str, tuple[MakeHead, bool]]:
        """Each ablation's head, and whether it keeps the encoder."""

    def read(self, path: Path) -> Splits[Text]:
        if not 0 <= (share := self.run.extras["synonyms"]) <= 1:
            raise InputError(f"--set synonyms={share} cannot be used. Give the share of rows to reword, from 0 to 1.")
        data = read_splits(path, read_texts, self.run.options.held_back)
        require_classes(data.train)
        return augmented(data, self.run.home.lexicon, share, self.run.options.seed)

    def train(self, data: Splits[Text], card: Card, folder: Path) -> Curve:
        """A model for the data's own labels."""
        backbone, extras = self.backbone, self.run.extras
        self._labels = sorted({row.label for row in data.train})
        self._targets = [self._labels.index(row.label) for row in data.train]
        self._texts = self.tokens(row.text for row in (*data.train, *data.dev))
        self._samples = backbone.samples(self._texts)
        if isinstance(backbone, Tunable) and extras["mlm_epochs"] > 0:
            adapt_encoder(backbone, self._samples[: len(data.train)], extras["mlm_epochs"])
        network, curve = self._fit(self.name, self.head, backbone, self._samples, data)
        self._deep, share = network, 0.0
        if extras["ngrams"]:
            pieces = [text.pieces for text in self._texts[: len(data.train)]]
            spelled = not mostly_chinese([row.text for row in data.train])
            wide = NGrams(pieces, self._targets, len(self._labels), spelled)
            share = self._share(network, wide, data)
            network = backbone.around(network, lambda deep: WideAndDeep(deep, wide, share))
        settings = card.settings | {"ngram_share": share}
        card = replace(card, labels={OWN_LABELS: self._labels}, purpose=purpose_of(self._labels), settings=settings)
        backbone.export(network, card, folder, self.tokens)
        return curve

    def evaluate(self, folder: Path, rows: Sequence[Text]) -> Evaluation:
        card = Card.read(folder)
        output = OWN_LABELS if OWN_LABELS in card.labels else self._output
        at = list(card.labels).index(output)
        chances = self.served(folder, self.tokens(row.text for row in rows), lambda outputs: outputs[at])
        return scored(rows, chances, card.labels[output])

    def floor(self, data: Splits[Text]) -> float:
        return commonest(data.train, data.dev)

    def baselines(self, data: Splits[Text]) -> dict[str, float]:
        return {"commonest class": commonest(data.train, data.test), "TF-IDF SVM": tfidf_svm(data.train, data.test)}

    def ablations(self, data: Splits[Text]) -> dict[str, float]:
        if not self.run.options.ablations:
            return {}
        texts = self.tokens(row.text for row in data.test)
        test, bare = self.backbone.samples(texts), Backbone(self.run)
        scores = {"without n-grams": self._accuracy(self.backbone, self._deep, test, data.test)}
        for name, (head, encoded) in self.parts_left_out().items():
            backbone, samples = (self.backbone, self._samples) if encoded else (bare, bare.samples(self._texts))
            network, _ = self._fit(name, head, backbone, samples, data)
            scores[name] = self._accuracy(backbone, network, test if encoded else bare.samples(texts), data.test)
        return scores

    def _fit(
        self, name: str, head: MakeHead, backbone: Backbone, samples: Sequence[Any], data: Splits[Text]
    ) -> tuple[Network, Curve]:
        self.run.seed()
        count = len(data.train)
        weights = torch.tensor(self._targets).bincount() ** -float(self.run.extras["class_weight"])
        network = backbone.under(head(backbone.state_size, weights / weights.mean()))
        batches = Labelled(samples[:count], self._targets, backbone.stack)
        recipe = self.recipe(backbone, count)
        return network, self.run.fit(
            name, network, batches, recipe, lambda: self._accuracy(backbone, network, samples[count:], data.dev)
        )

    def _accuracy(self, backbone: Backbone, network: Network, samples: Sequence[Any], rows: Sequence[Text]) -> float:
        return scored(rows, backbone.predict(network, samples, lambda outputs: outputs[0]), self._labels).score

    def _share(self, network: Network, wide: NGrams, data: Splits[Text]) -> float:
        """The n-grams' share with the best held-back accuracy, averaged with its neighbours' to even out luck."""
        if len(data.dev) < _ENOUGH_TO_CHOOSE:  # a few rows, which also chose the network's best epoch, would flatter it
            return _USUAL_SHARE
        dev = self._samples[len(data.train) :]
        deep = np.log(np.array(self.backbone.predict(network, dev, lambda outputs: outputs[0])) + 1e-9)
        margins = np.concatenate([wide(torch.from_numpy(sample.pieces[None])).numpy() for sample in dev])
        expected, labels = np.array([row.label for row in data.dev]), np.array(self._labels)
        right = [np.mean(labels[(deep + share * margins).argmax(1)] == expected) for share in _SHARES]
        return float(_SHARES[np.convolve(np.pad(right, 2, "edge"), np.ones(5), "valid").argmax()])


def scored(rows: Sequence[Text], chances: Sequence[Floats], labels: Sequence[str]) -> Evaluation:
    """Labels that read "class/subclass" also get the accuracy of their class."""
    predicted = [labels[at] for at in np.argmax(chances, 1)]
    whole = score_classes([row.text for row in rows], [row.label for row in rows], predicted, np.max(chances, 1))
    if not all("/" in label for label in labels):
        return whole
    right = [class_of(row.label) == class_of(label) for row, label in zip(rows, predicted, strict=True)]
    return replace(whole, others=whole.others | {"class_accuracy": float(np.mean(right))})
