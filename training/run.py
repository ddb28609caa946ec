"""One training run, as a task sees it."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from components.lexicon import Lexicon
from components.matching import Framed
from components.pipelines import Models
from components.question import Floats, Question
from indexing.store import Store
from training.folders import encoder_of
from training.loop import Batches, Curve, Recipe, fit, pick_device
from training.networks.base import Network
from training.options import TrainOptions
from training.store import Registry

Reading = tuple[Question, Framed, Floats]
_SMALL = 3_000_000
_BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], object]]:
    """A bar on standard error, and the call that advances it by a share of the whole."""
    with tqdm(total=1.00001, desc=title, bar_format=_BAR, mininterval=1.0) as bar:
        yield bar.update


@contextmanager
def _threads(count: int) -> Iterator[None]:
    usual = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(usual)


def _is_small(network: Network) -> bool:
    """A head's LSTM makes threads meet at every word: beside any other work, two are slower than one."""
    return sum(weight.numel() for weight in network.parameters()) < _SMALL


@dataclass(frozen=True)
class Home:
    """What training needs of a home. `serving` and `defaults` may have to fit the default models."""

    registry: Registry
    lexicon: Lexicon
    encoder: str
    serving: Callable[[], Models]
    store: Callable[[Path | None], Store]
    """Opens the home's store, or a separate one in a folder."""
    defaults: Callable[[], Models]
    read: Callable[[Models, Sequence[Question]], Sequence[Reading]]
    spans: Callable[[], str]
    """The pointer network in use. `serving` has the CRF extractor, whatever the setting."""


@dataclass
class Run:
    """`scratch` outlives an interrupt, and the same command finds it again. `extras` are the kind's own settings."""

    home: Home
    options: TrainOptions
    scratch: Path
    extras: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def device(self) -> torch.device:
        return pick_device(self.options.device)

    @cached_property
    def shared_encoder(self) -> Path:
        return encoder_of(Path(self.home.defaults().router))

    def draft(self) -> Path:
        """A new folder for a model that is not finished."""
        folder = self.scratch / "drafts" / uuid.uuid4().hex
        folder.mkdir(parents=True)
        return folder

    def recipe(self, usual: Recipe) -> Recipe:
        """A recipe with the user's choices. --learning-rate is the encoder's, where one is trained."""
        options = self.options
        rate = "encoder_rate" if usual.encoder_rate else "learning_rate"
        given: dict[str, Any] = {
            "epochs": options.epochs,
            "batch_size": options.batch_size,
            rate: options.learning_rate,
        }
        return replace(usual, seed=options.seed, **{name: value for name, value in given.items() if value})

    def seed(self) -> None:
        """Call before building a network, so that its first weights depend on nothing else."""
        torch.manual_seed(self.options.seed)

    def fit(
        self, name: str, network: Network, batches: Batches, recipe: Recipe, score: Callable[[], float] | None = None
    ) -> Curve:
        """Fit with a progress bar and a checkpoint. `name` tells the networks of one run apart."""
        checkpoint = self.scratch / f"{name.replace('/', '-')}.pt"
        title = f"{'Resuming' if checkpoint.exists() else 'Fitting'} {name}"
        with progress(title) as advance, _threads(1 if _is_small(network) else torch.get_num_threads()):
            return fit(network, batches, recipe, advance, score=score, device=self.device, checkpoint=checkpoint)
