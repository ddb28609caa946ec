import pytest

from indexing import gate
from qa_system import ConflictError, InputError, NotFoundError, QASystem, Record

pytestmark = pytest.mark.backends("sqlite+edge", "postgresql+qdrant")
ADVICE = "Hang yellow sticky traps, ten to the acre."
BANNED = "Spray endosulfan 35 EC 2 ml per litre."


@pytest.fixture
def qa(archive_of):
    return archive_of("whitefly in tomato", {"question": "thrips in onion", "answer": BANNED})


def queue(qa):
    """Each waiting group's id, with its wordings."""
    return {group.id: [m.question for m in qa.desk.members(group.id).items] for group in qa.desk.waiting().items}


def test_a_merged_group_shares_one_answer_through_correction_retirement_and_undo(qa):
    texts = ["aphids in mustard", "aphids in radish"]
    tickets = [qa.desk.ask(text).ticket for text in texts]

    def answers():
        replies = [*map(qa.ask, texts), *map(qa.desk.ticket, tickets)]
        return {reply.answer and reply.answer.text for reply in replies}

    merged = qa.desk.merge(1, [2])
    answered = qa.desk.answer(1, ADVICE)
    assert answers() == {ADVICE}
    corrected = qa.desk.correct(qa.ask(texts[1]).answer.id, "Spray neem oil 5 ml per litre.")
    assert answers() == {"Spray neem oil 5 ml per litre."}
    retired = qa.desk.retire(answered.record)
    assert (answers(), queue(qa)) == ({None}, {1: texts})

    with pytest.raises(ConflictError):
        qa.desk.undo(answered.id)
    qa.desk.undo(retired.id)
    qa.desk.undo(corrected.id)
    assert answers() == {ADVICE}
    with pytest.raises(ConflictError):
        qa.desk.undo(merged.id)
    qa.desk.undo(answered.id)
    qa.desk.undo(merged.id)
    assert (answers(), queue(qa)) == ({None}, {1: texts[:1], 2: texts[1:]})
    assert [(c.action, c.undone) for c in qa.desk.changes(limit=2).items] == [("retire", True), ("correct", True)]
    with pytest.raises(ConflictError):
        qa.desk.undo(merged.id)


def test_those_who_join_a_merged_group_go_back_with_their_leader(qa):
    qa.desk.ask("aphids in mustard")
    qa.desk.ask("aphids in radish")
    change = qa.desk.merge(1, [2])
    qa.desk.ask("radish aphid control")
    assert qa.desk.group(1).count == 3
    qa.desk.undo(change.id)
    assert queue(qa) == {1: ["aphids in mustard"], 2: ["aphids in radish", "radish aphid control"]}


@pytest.mark.parametrize("moved", [0, 1])
def test_a_split_holds_until_it_is_undone(qa, moved):
    texts = ["aphids in mustard", "mustard aphid control"]
    for text in texts:
        qa.desk.ask(text)
    ids = [member.id for member in qa.desk.members(1).items]
    with pytest.raises(InputError):
        qa.desk.split(1, ids)
    change = qa.desk.split(1, [ids[moved]])
    qa.desk.ask(texts[moved])
    assert [(g.id, g.question, g.count) for g in qa.desk.waiting().items] == [
        (change.group, texts[moved], 2),
        (1, texts[1 - moved], 1),
    ]
    qa.desk.undo(change.id)
    assert [(g.question, g.count) for g in qa.desk.waiting().items] == [(texts[0], 3)]


def test_unsafe_answers_and_second_answers_are_refused(qa):
    qa.desk.ask("aphids in mustard")
    for text in (BANNED, "NA", " "):
        with pytest.raises(InputError):
            qa.desk.answer(1, text)
    with pytest.raises(InputError, match="banned"):
        qa.desk.correct("r0", BANNED)
    assert qa.desk.changes().total == 0
    qa.desk.answer(1, ADVICE)
    with pytest.raises(ConflictError):
        qa.desk.answer(1, ADVICE)


def test_an_answer_must_be_lawful_for_the_crop_of_every_member(qa):
    restricted = "Spray malathion 2 ml per litre."
    for crop in ("cotton", "okra", "wheat"):
        qa.desk.ask(f"aphids in {crop}")
    qa.desk.merge(1, [2])
    with pytest.raises(InputError, match="banned on okra"):
        qa.desk.answer(1, restricted)
    assert qa.desk.record(qa.desk.answer(3, restricted).record).answer == restricted


def test_a_dismissed_group_tells_its_askers(qa):
    ticket = qa.desk.ask("aphids in mustard").ticket
    change = qa.desk.dismiss(1)
    assert (qa.desk.ticket(ticket).status, queue(qa)) == ("dismissed", {})
    qa.desk.undo(change.id)
    assert qa.desk.ticket(ticket).status == "waiting"


def test_correcting_a_withheld_answer_serves_it_and_settles_its_group(qa):
    ticket = qa.desk.ask("thrips on my onion").ticket
    assert [(item.record.id, item.reason) for item in qa.desk.withheld().items] == [("r1", "banned_pesticide")]
    assert qa.desk.nearest(1)[0].withheld == "banned_pesticide"
    qa.desk.correct("r1", ADVICE)
    assert (qa.desk.withheld().total, queue(qa)) == (0, {})
    assert qa.desk.ticket(ticket).answer.verified


def test_votes_list_an_answer_but_do_not_bury_it(qa):
    for _ in range(5):
        qa.desk.vote("r0", False, "grump", "whitefly on my tomato")
    qa.desk.vote("r0", True, "friend")
    [listed] = qa.desk.voted_down().items
    assert (listed.record.id, listed.up, listed.down, listed.question) == ("r0", 1, 1, "whitefly on my tomato")
    assert qa.ask("whitefly in tomato").answer.id == "r0"
    qa.desk.correct("r0", ADVICE)
    assert qa.desk.voted_down().total == 0
    with pytest.raises(NotFoundError):
        qa.desk.vote("none", True, "friend")


def test_an_experts_answer_keeps_the_samples_and_added_records_end_them(models, tmp_path):
    with QASystem(tmp_path) as qa:
        qa.desk.ask("stem borer in quinoa")
        samples = qa.status()["samples"]
        qa.desk.answer(1, ADVICE)
        assert (qa.status()["records"], qa.status()["samples"]) == (1, samples)
        retired = qa.desk.retire(qa.ask("aphids in mustard").answer.id)
        qa.add([Record("mine", "whitefly in tomato", ADVICE)])
        qa.desk.undo(retired.id)
        assert (qa.status()["records"], qa.status()["samples"]) == (2, 0)


def test_the_withheld_list_follows_each_change_and_screens_only_what_changed(qa, monkeypatch):
    qa.add([Record(f"idle{at}", "whitefly in tomato", "call transferred") for at in range(500)])

    def listed():
        page = qa.desk.withheld(limit=1_000)
        assert page.total == len(page.items) == sum(qa.desk.withheld_counts().values())
        assert {(i.record.id, i.reason) for i in page.items} == {(r.id, why) for r, why, _ in qa.withheld()}
        return [item.record.id for item in page.items if item.reason == "banned_pesticide"]

    assert listed() == ["r1"]
    qa.add([Record("r0", "whitefly in tomato", BANNED), Record("idle7", "aphids in okra", BANNED)])
    assert listed() == ["r0", "r1", "idle7"]
    corrected = qa.desk.correct("r1", ADVICE)
    qa.desk.retire("r0")
    assert listed() == ["idle7"]

    screened, verdict_on = [], gate.verdict_on
    qa.desk.undo(corrected.id)
    monkeypatch.setattr(gate, "verdict_on", lambda *given: screened.append(given) or verdict_on(*given))
    assert [item.record.id for item in qa.desk.withheld(limit=3).items] == ["r1", "idle7", "idle0"]
    assert len(screened) == 1
    assert [item.record.id for item in qa.desk.withheld(1, 5, "banned_pesticide").items] == ["idle7"]
