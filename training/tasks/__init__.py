"""The kinds of model. To add one, write a module with a `Task`, and give it a line here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from components.errors import InputError

if TYPE_CHECKING:
    from training.tasks.base import Task

TASKS = {
    "router": "training.tasks.router:RouterTask",
    "extractor": "training.tasks.extractor:ExtractorTask",
    "embedder": "training.tasks.embedder:EmbedderTask",
    "health": "training.tasks.health:HealthTask",
    "spans": "training.tasks.spans:SpansTask",
    "suggestions": "training.tasks.suggestions:SuggestionsTask",
    "photos": "training.tasks.photos:PhotosTask",
}


def task_for(kind: str) -> "type[Task[Any]]":
    if kind not in TASKS:
        raise InputError(f"There is no model '{kind}'. Choose from: {', '.join(TASKS)}.")
    module, name = TASKS[kind].split(":")
    task: type[Task[Any]] = getattr(import_module(module), name)
    return task
