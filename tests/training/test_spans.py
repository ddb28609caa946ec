import pytest

from qa_system import PointerNetExtractor, Question, TrainOptions
from training import checks, continuing


@pytest.fixture(scope="module")
def roformer(tiny_encoder, tmp_path_factory):
    """A random two-layer RoFormer."""
    from transformers import AutoTokenizer, RoFormerConfig, RoFormerModel, set_seed

    folder, tokenizer = tmp_path_factory.mktemp("roformer"), AutoTokenizer.from_pretrained(tiny_encoder)
    tokenizer.save_pretrained(folder)
    set_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    RoFormerModel(RoFormerConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(folder)
    return str(folder)


def test_on_a_roformer_it_finds_the_nested_spans_that_the_crf_cannot(qa, write, things, roformer):
    rows = [
        row | {"entities": [inner, {"start": inner["start"], "end": len(row["text"]), "type": "phrase"}]}
        for row in things
        for inner in row["entities"]
    ]
    options = TrainOptions(finetune=True, encoder=roformer, epochs=3, ablations=True)
    trained = qa.models.train("spans", write("nested.jsonl", rows), options)

    table = trained.card.scores["table"]
    assert table[trained.card.version]["nested_recall"] > 0.9
    assert table["BE-BiLSTM-CRF"]["nested_recall"] <= 0.5
    assert "without rotary positions" in table
    texts = ["we saw mango today", "spade", "we saw one good old home " * 30 + "we bought mango today"]
    short, _, long = PointerNetExtractor(trained.folder).run(list(map(Question, texts)))["questions"]
    assert short.spans == ((2, 2, "fruit"), (2, 3, "phrase"))
    assert (182, 182, "fruit") in long.spans


def test_the_default_types_teach_the_model_in_use(qa, write, monkeypatch):
    monkeypatch.setattr(checks, "CHECKED", 200)
    monkeypatch.setattr(continuing, "_FEWEST_REHEARSED", 300)
    texts = [
        f"{verb} the zorp of {crop}"
        for verb in ("check", "cut", "wash", "spray", "inspect", "dry")
        for crop in ("rice", "wheat", "maize", "onion", "mango", "cotton", "chilli", "potato")
    ]
    rows = [{"text": t, "entities": [{"start": t.index("zorp"), "end": t.index(" of"), "type": "part"}]} for t in texts]
    trained = qa.models.train("spans", write("parts.jsonl", rows))

    assert trained.registered, trained.card.scores["verdict"]
    entities = qa.facts.extract("Cut the zorp of barley.").entities
    assert {("zorp", "part"), ("barley", "crop")} <= {(entity.text, entity.type) for entity in entities}
    qa.models.activate("defaults")
    assert qa.models.spans() != str(trained.folder)
