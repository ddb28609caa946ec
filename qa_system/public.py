"""Everything that `from qa_system import ...` offers."""

from components.embedder import CWPTSBERTDocumentEmbedder, CWPTSBERTEmbedder, CWPTSBERTTextEmbedder
from components.errors import AgriqaError, BusyError, ConflictError, InputError, NotFoundError, RateLimitError
from components.extractor import BEBiLSTMCRFExtractor
from components.facts.relations import RelationClassifier
from components.framer import QuestionFramer
from components.health_classifier import DFFSDQCClassifier
from components.lexicon import Lexicon
from components.linker import ConceptLinker
from components.pointer_extractor import PointerNetExtractor
from components.preparer import QuestionPreparer
from components.question import Question
from components.record import Record
from components.router import BERNNRouter
from components.seasons.suggester import History, TiFSASuggester
from indexing.files import ReadOptions
from indexing.importer import ImportReport
from indexing.web.site import Limits as CrawlLimits
from qa_system.access import Access
from qa_system.conversation import Conversation
from qa_system.desk import Desk
from qa_system.desk.values import (
    Change,
    Day,
    Duplicate,
    Figures,
    Group,
    Member,
    Page,
    PastAnswer,
    Ticket,
    Votes,
    Withheld,
)
from qa_system.examples import example_questions
from qa_system.media.values import MediaReply, Sighting
from qa_system.pipeline import load_pipeline
from qa_system.reply import Answer, Related, Reply
from qa_system.settings import Settings
from qa_system.suggestions import Suggested
from qa_system.system import QASystem, default_models
from training.options import TrainOptions

__all__ = [
    "Access",
    "AgriqaError",
    "Answer",
    "BEBiLSTMCRFExtractor",
    "BERNNRouter",
    "BusyError",
    "CWPTSBERTDocumentEmbedder",
    "CWPTSBERTEmbedder",
    "CWPTSBERTTextEmbedder",
    "Change",
    "ConceptLinker",
    "ConflictError",
    "Conversation",
    "CrawlLimits",
    "DFFSDQCClassifier",
    "Day",
    "Desk",
    "Duplicate",
    "Figures",
    "Group",
    "History",
    "ImportReport",
    "InputError",
    "Lexicon",
    "MediaReply",
    "Member",
    "NotFoundError",
    "Page",
    "PastAnswer",
    "PointerNetExtractor",
    "QASystem",
    "Question",
    "QuestionFramer",
    "QuestionPreparer",
    "RateLimitError",
    "ReadOptions",
    "Record",
    "Related",
    "RelationClassifier",
    "Reply",
    "Settings",
    "Sighting",
    "Suggested",
    "TiFSASuggester",
    "Ticket",
    "TrainOptions",
    "Votes",
    "Withheld",
    "default_models",
    "example_questions",
    "load_pipeline",
]
