"""The models, alone and in pipelines that are not agriqa's."""

import itertools

import numpy as np
import pytest
from haystack import Document, Pipeline
from haystack.components.retrievers.in_memory import InMemoryEmbeddingRetriever
from haystack.document_stores.in_memory import InMemoryDocumentStore
from hypothesis import given, settings
from hypothesis import strategies as st

from components.models.cwpt import character_components
from components.models.encoder import Encoder
from components.models.tags import penalties, tag_set, to_spans, to_tags, viterbi
from components.pipelines import reading_pipeline
from qa_system import (
    AgriqaError,
    BEBiLSTMCRFExtractor,
    BERNNRouter,
    ConceptLinker,
    CWPTSBERTDocumentEmbedder,
    CWPTSBERTTextEmbedder,
    Lexicon,
    Question,
    QuestionPreparer,
    load_pipeline,
)


@pytest.mark.parametrize(
    ("text", "branch", "category"),
    [
        ("rust in wheat", "questions", "disease and insects"),
        ("when to sow maize", "questions", "planting"),
        ("what should I feed my goats", "animal_health", "breeding"),
        ("鱼塘缺氧怎么办", "animal_health", "fishery"),
        ("how to grow oyster mushroom", "questions", "edible fungi"),
        ("how to store onions after harvest", "questions", "processing"),
        ("subsidy for a tractor", "questions", "technology consulting"),
        ("will it rain tomorrow", "live_data", "technology consulting"),
        ("book me a taxi", "off_topic", "off-topic"),
    ],
)
def test_the_router_routes(models, text, branch, category):
    [(taken, [question])] = BERNNRouter(models.router).run([Question(text)]).items()
    assert (taken, question.intent.category) == (branch, category)


@pytest.mark.parametrize(("crop", "lexicon"), [("ulluco", Lexicon.load()), ("mustard", Lexicon([]))])
def test_the_extractor_finds_names_that_its_lexicon_lacks(models, crop, lexicon):
    questions = QuestionPreparer().run([Question(f"How to control aphids in {crop}?")], lexicon)["questions"]
    [question] = ConceptLinker().run(BEBiLSTMCRFExtractor(models.extractor).run(questions)["questions"])["questions"]
    assert [(m.text, m.type) for m in question.mentions] == [("aphids", "pest"), (crop, "crop")]


def test_the_embedder_serves_a_stock_retriever_after_a_yaml_round_trip(models):
    store = InMemoryDocumentStore()
    texts = ["aphids in mustard", "when to sow wheat", "mastitis in cows"]
    store.write_documents(
        CWPTSBERTDocumentEmbedder(models.embedder).run([Document(content=t) for t in texts])["documents"]
    )
    pipeline = Pipeline()
    pipeline.add_component("embedder", CWPTSBERTTextEmbedder(models.embedder))
    pipeline.add_component("retriever", InMemoryEmbeddingRetriever(store, top_k=1))
    pipeline.connect("embedder.embedding", "retriever.query_embedding")
    result = load_pipeline(pipeline.dumps()).run({"embedder": {"text": "小麦什么时候播种"}})
    assert result["retriever"]["documents"][0].content == "when to sow wheat"


def test_the_models_share_one_encoder_pass(models, monkeypatch):
    passes, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, texts: passes.append(len(texts)) or encode(self, texts))
    reading_pipeline(models).run({"preparer": {"questions": [Question("rust in wheat"), Question("fmd in cows")]}})
    assert passes == [2]


def test_a_model_of_another_kind_is_refused(models):
    with pytest.raises(AgriqaError, match="'embedder', where 'router' is needed"):
        BERNNRouter(models.embedder).warm_up()


def test_cwpt_breaks_up_chinese_alone():
    assert character_components("蚜") == ["虫", "牙"]
    assert character_components("a") == character_components("क") == []


@settings(max_examples=30)
@given(st.integers(0, 10_000), st.integers(1, 4))
def test_viterbi_finds_the_best_path_of_whole_spans(seed, length):
    tags, rng = tag_set(["crop"]), np.random.default_rng(seed)
    start, moves, end = penalties(tags)
    emissions, transitions = rng.normal(size=(length, len(tags))), rng.normal(size=moves.shape) + moves
    emissions[0] += start
    emissions[-1] += end

    def score(path):
        return emissions[range(length), path].sum() + sum(transitions[a, b] for a, b in itertools.pairwise(path))

    [path] = viterbi(emissions[None], transitions)
    assert tuple(path) == max(itertools.product(range(len(tags)), repeat=length), key=score)
    named = [tags[tag] for tag in path]
    assert to_tags(to_spans(named), length) == named
