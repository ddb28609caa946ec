"""The steps that read a question, which the indexing and query pipelines share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from haystack import Pipeline
from haystack.core.errors import PipelineRuntimeError

from components.embedder import CWPTSBERTEmbedder
from components.errors import AgriqaError
from components.extractor import BEBiLSTMCRFExtractor
from components.health_classifier import DFFSDQCClassifier
from components.linker import ConceptLinker
from components.models.card import Card
from components.pointer_extractor import PointerNetExtractor
from components.preparer import QuestionPreparer
from components.router import BERNNRouter


@dataclass(frozen=True)
class Models:
    """The folders of a set of trained models. The extractor is a CRF or a pointer network."""

    embedder: str
    extractor: str
    router: str
    health: str


def reading_pipeline(models: Models) -> Pipeline:
    """prepare -> embed -> extract -> link -> route, then "health" on its branch. So every branch has its entities."""
    pipeline = chain(
        preparer=QuestionPreparer(),
        embedder=CWPTSBERTEmbedder(models.embedder),
        extractor=extractor_for(models.extractor),
        linker=ConceptLinker(),
        router=BERNNRouter(models.router),
    )
    pipeline.add_component("health", DFFSDQCClassifier(models.health))
    pipeline.connect("router.animal_health", "health.questions")
    return pipeline


def extractor_for(folder: str) -> BEBiLSTMCRFExtractor | PointerNetExtractor:
    pointer = Card.read(Path(folder)).kind == PointerNetExtractor.kind
    return PointerNetExtractor(folder) if pointer else BEBiLSTMCRFExtractor(folder)


def chain(**steps: Any) -> Pipeline:
    """Components in a row, each passing its `questions` to the next."""
    pipeline = Pipeline()
    for name, step in steps.items():
        pipeline.add_component(name, step)
    for sender, receiver in zip(steps, list(steps)[1:], strict=False):
        pipeline.connect(f"{sender}.questions", f"{receiver}.questions")
    return pipeline


def run_pipeline(pipeline: Pipeline, inputs: dict[str, Any]) -> dict[str, Any]:
    """Run a pipeline. Haystack wraps what a component raises, so agriqa's own errors are unwrapped here."""
    try:
        return pipeline.run(inputs)
    except PipelineRuntimeError as error:
        if isinstance(error.__cause__, AgriqaError):
            raise error.__cause__ from error.__cause__.__cause__
        raise
