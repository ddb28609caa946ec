"""Finds the models that serve. Importing this does not import torch."""

import shutil
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from filelock import FileLock

from components.errors import ModelError
from components.pipelines import Models
from components.text import key_of

_RECIPE = "6"
"""Raise this with any change to the default networks, their inputs or their fitting, so that caches are refitted."""
_FURTHER_RECIPES = {"health": "1", "relations": "1", "spans": "1"}
"""The same for the models that are fitted apart, each by the package of its name."""


def default_models(encoder: str, cache: Path) -> Models:
    """The default models in the user's cache, where every home finds them. The first call fits them."""
    folder = _first_three(encoder, cache)
    embedder, extractor, router = (str(folder / kind) for kind in ("embedder", "extractor", "router"))
    return Models(embedder, extractor, router, default_model("health", encoder, cache))


def default_model(kind: str, encoder: str, cache: Path) -> str:
    """The folder of the default "health", "spans" or "relations" model. The first call fits it."""
    beside = _first_three(encoder, cache)
    folder = beside / f"{kind}-{key_of(_FURTHER_RECIPES[kind], *_tables(kind)):016x}"
    _fit_once(lambda draft: import_module(f"training.{kind}.fitting").fit_default(beside / "extractor", draft), folder)
    return str(folder)


def _first_three(encoder: str, cache: Path) -> Path:
    cache = cache.expanduser().resolve()
    folder = cache / f"defaults-{key_of(encoder, _RECIPE, *_tables('examples')):016x}"
    encoder_folder = cache / f"encoder-{key_of(encoder, _RECIPE):016x}"

    def fit(draft: Path) -> None:
        from training.defaults import fit_defaults

        fit_defaults(encoder, encoder_folder, draft)

    _fit_once(fit, folder, encoder_folder)
    return folder


def _tables(package: str) -> list[str]:
    return [path.read_text(encoding="utf-8") for path in sorted((Path(__file__).parent / package).rglob("*.t[sx][vt]"))]


def _fit_once(fit: Callable[[Path], None], folder: Path, *needed: Path) -> None:
    """Fit beside the final place and rename, so that an interrupted run leaves nothing half made."""
    if all(path.exists() for path in (folder, *needed)):
        return
    parent = folder.parent
    try:
        parent.mkdir(parents=True, exist_ok=True)
        with FileLock(parent / "fitting.lock"):
            if not all(path.exists() for path in (folder, *needed)):
                draft = folder.with_suffix(".draft")
                for stale in (draft, folder):
                    shutil.rmtree(stale, ignore_errors=True)
                fit(draft)
                draft.rename(folder)
    except OSError as error:
        raise ModelError(
            f"Cannot write the models to {parent}: {error}. Set AGRIQA_CACHE to another folder."
        ) from error
