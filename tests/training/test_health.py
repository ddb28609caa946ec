import pytest

from components.health import class_of, is_urgent, subclasses, wanted, with_question_words
from components.models.tokens import tokenise
from qa_system import AgriqaError, DFFSDQCClassifier, Lexicon, Question, TrainOptions
from training import checks, continuing
from training.health.examples import read_health_templates
from training.labelled import Text
from training.splits import Splits
from training.synonyms import augmented


def test_the_default_examples_cover_the_papers_scheme_in_every_language():
    assert (len(subclasses()), len(set(map(class_of, subclasses())))) == (32, 7)
    covered = {(row["label"], row["language"]) for row in read_health_templates()}
    assert covered == {(label, language) for label in subclasses() for language in ("en", "hi", "hi_latn", "zh")}


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("How long is the course?", "how long"),
        ("टीका कब लगवाएं", "कब"),
        ("羊痘怎么治", "怎 么"),
        ("Қой шешегі қалай емделеді", "қалай"),
        ("mastitis in cow", ""),
    ],
)
def test_question_words_are_marked(text, marked):
    tokens = with_question_words(tokenise(text, Lexicon.load()))
    assert " ".join(word.text for word, mark in zip(tokens.words, tokens.hints[:, -1], strict=True) if mark) == marked


def test_synonyms_reword_training_rows_alone_and_leak_nothing():
    lexicon = Lexicon.load()
    names = [name.text for name in lexicon.concepts["brinjal"].names if name.form == "en" and not name.weak]
    train = [Text(f"Zorp {number} {names[0]}?", "a") for number in range(20)] + [Text("zorp quilb", "b")]
    held = [Text(f"zorp {number} {name}", "a") for number in range(10) for name in names[1:]]
    data = augmented(Splits(train, held[:5], held[5:]), lexicon, 1.0, seed=0)

    assert (data.train[:21], data.dev, data.test) == (train, held[:5], held[5:])
    allowed = {Text(f"Zorp {number} {name}?", "a") for number in range(10, 20) for name in names[1:]}
    assert len(data.train) > 30
    assert set(data.train[21:]) <= allowed
    assert augmented(Splits(train, [], []), lexicon, 0.0, seed=0).train == train


def test_two_level_labels_of_ones_own_give_a_component_with_the_papers_ablations(qa, write, things, tiny_encoder):
    rows = [row | {"label": f"{row['label']}/{row['text'].split()[2][0] < 'm'}"} for row in things]
    options = TrainOptions(finetune=True, encoder=tiny_encoder, epochs=8, ablations=True)
    trained = qa.models.train("health", write("things.jsonl", rows), options)

    scores = trained.card.scores
    assert scores["class_accuracy"] >= scores["score"] > 0.9
    assert {"without question-word attention", "without the BiLSTM", "without the encoder"} < set(scores["ablations"])
    assert not trained.to_dict()["answering"]
    read = DFFSDQCClassifier(trained.folder).run([Question("we saw mango today"), Question("spade")])["questions"]
    assert [question.health[0][0] for question in read] == ["fruit/False", "tool/False"]
    assert (wanted(read[0].health), is_urgent(read[0].health)) == ("", False)
    with pytest.raises(AgriqaError, match="from 0 to 1"):
        qa.models.train("health", qa.home.parent / "things.jsonl", TrainOptions(extras={"synonyms": 2}))


def test_labels_of_the_scheme_teach_the_model_that_answers(qa, write, monkeypatch, tmp_path):
    monkeypatch.setattr(checks, "CHECKED", 200)
    monkeypatch.setattr(continuing, "_FEWEST_REHEARSED", 300)
    slang = {"symptoms/signs": "zorp", "emergency/transmission": "quilb"}
    rows = [
        {"text": f"{word} {link} {disease} in {animal}", "label": label}
        for label, word in slang.items()
        for link in ("of", "for")
        for disease in ("fmd", "mastitis", "anthrax", "tetanus", "pneumonia")
        for animal in ("cow", "goat", "sheep", "buffalo")
    ]
    trained = qa.models.train("health", write("slang.jsonl", rows))
    assert trained.to_dict()["answering"], trained.card.scores["verdict"]
    qa.refresh()
    asked = ("zorp of rabies in cow", "when to vaccinate goats")
    assert [qa.ask(text).intent.health for text in asked] == ["symptoms/signs", "prevention/vaccine-timing"]

    moved = trained.folder.rename(tmp_path / "moved")
    assert qa.models.add(moved).version == trained.card.version
