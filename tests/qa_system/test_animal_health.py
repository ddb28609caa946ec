import pytest

from components.health_classifier import DFFSDQCClassifier

POX = {
    "signs of sheep pox": "Fever, then nodules on the bare skin.",
    "vaccination schedule for sheep pox": "Vaccinate at three months, then each year.",
    "treatment of sheep pox": "Keep the animal apart and dress the sores.",
    "how does sheep pox spread": "By contact, scabs and shared bedding.",
}


@pytest.fixture
def pox(archive_of):
    return archive_of(*({"question": q, "answer": a, "crop": "Sheep"} for q, a in POX.items()))


def test_each_question_on_one_disease_gets_its_own_answer(pox):
    asked = {
        "what are the symptoms of sheep pox": "r0",
        "भेड़ में भेड़ चेचक के लक्षण क्या हैं": "r0",
        "When to vaccinate sheep against pox": "r1",
        "my sheep has sheep pox, which medicine should I give": "r2",
        "how is sheep pox transmitted": "r3",
    }
    replies = {text: pox.ask(text, crop="sheep") for text in asked}
    assert {text: reply.answer and reply.answer.id for text, reply in replies.items()} == asked
    assert replies["When to vaccinate sheep against pox"].intent.health == "prevention/vaccine-timing"


@pytest.mark.parametrize("text", ["When to vaccinate sheep against pox", "medicine for sheep pox", "羊痘怎么治疗"])
def test_the_signs_of_a_disease_answer_nothing_else(archive_of, text):
    qa = archive_of({"question": "signs of sheep pox", "answer": POX["signs of sheep pox"], "crop": "Sheep"})
    assert qa.ask(text, crop="sheep").answer is None
    assert not qa.compare("signs of sheep pox", text, crop="sheep").same


def test_other_questions_never_reach_the_classifier(starter, monkeypatch):
    starter.ready()
    read, decode = [], DFFSDQCClassifier._decode
    monkeypatch.setattr(DFFSDQCClassifier, "_decode", lambda self, outputs: read.append(1) or decode(self, outputs))
    assert [starter.ask(text).intent.health for text in ("aphids in mustard", "will it rain")] == [None, None]
    assert not read
    assert starter.ask("mastitis in my cow").intent.health.startswith("treatment/")
    assert read


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("my cow ate urea and is shaking and cannot stand", "Call a vet now."),
        ("a snake just bit my goat", "Call a vet now."),
        ("भैंस को सांप ने काट लिया है", "अभी पशु चिकित्सक को बुलाइए।"),
        ("羊误食农药，口吐白沫怎么办", "请立即联系兽医。"),
    ],
)
def test_an_emergency_says_call_a_vet_and_tops_the_queue(archive_of, text, warning):
    qa = archive_of("whitefly in tomato")
    for visitor in "abc":
        qa.desk.ask("aphids in mustard", visitor=visitor)
    qa.desk.prioritise(qa.desk.waiting().items[0].id, 100)

    reply = qa.desk.ask(text)

    assert reply.urgent
    assert reply.message.startswith(warning)
    assert qa.ask(text).message.startswith(warning)
    assert [(group.question, group.urgent) for group in qa.desk.waiting().items] == [
        (text, True),
        ("aphids in mustard", False),
    ]


def test_an_answered_emergency_still_warns_and_reaches_the_experts(archive_of):
    qa = archive_of({"question": "a snake has bitten my cow", "answer": "Keep her still; she needs antivenom."})
    reply = qa.desk.ask("snake has bitten my cow, what to do")
    assert reply.answer.cautions[0].startswith("Call a vet now.")
    assert reply.ticket
    assert qa.desk.waiting().items[0].urgent


@pytest.mark.parametrize("text", ["ticks on my cow, urgent please", "what to feed goats", "how does anthrax spread"])
def test_a_routine_question_raises_no_alarm(starter, text):
    assert not starter.ask(text).urgent
