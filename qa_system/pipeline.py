"""The query pipeline: read the question -> frame -> retrieve -> match -> respond."""

from haystack import Pipeline

from components.framer import QuestionFramer
from components.pipelines import Models, reading_pipeline
from indexing.store import Store
from qa_system.matcher import FrameMatcher
from qa_system.responder import Responder
from qa_system.retriever import FrameRetriever
from qa_system.settings import Settings


def query_pipeline(models: Models, store: Store, settings: Settings) -> Pipeline:
    """Run it with `{"preparer": {"questions": [Question(...)]}}`; the replies are under "responder"."""
    pipeline = reading_pipeline(models)
    phones = {"emergency_phone": settings.emergency_phone, "crisis_phone": settings.crisis_phone}
    pipeline.add_component("framer", QuestionFramer())
    pipeline.add_component("retriever", FrameRetriever(store))
    pipeline.add_component("matcher", FrameMatcher(settings.threshold))
    pipeline.add_component("responder", Responder(store, phones))
    pipeline.connect("router.questions", "framer.questions")
    pipeline.connect("health.questions", "framer.animal_health")
    # The router can be wrong about an unusual archive, so an off-topic question may still match by its words.
    pipeline.connect("router.off_topic", "framer.off_topic")
    pipeline.connect("framer.questions", "retriever.questions")
    pipeline.connect("retriever.lookups", "matcher.lookups")
    pipeline.connect("matcher.lookups", "responder.lookups")
    pipeline.connect("router.live_data", "responder.live_data")
    pipeline.connect("router.emergency", "responder.emergency")
    return pipeline


def load_pipeline(yaml: str) -> Pipeline:
    """`Pipeline.loads`, with agriqa's modules allowed."""
    return Pipeline.loads(yaml, allowed_modules=["components.*", "indexing.*", "qa_system.*"])
