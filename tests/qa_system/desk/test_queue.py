import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from components.matching import Judgement
from qa_system import NotFoundError, QASystem, Question, Record

pytestmark = pytest.mark.backends("sqlite+edge", "postgresql+qdrant")
APHIDS = ["aphids in mustard", "how to control aphids on my mustard", "सरसों में माहू की दवा", "芥菜蚜虫怎么防治"]
ADVICE = "Spray neem oil 5 ml per litre in the evening."


@pytest.fixture
def qa(archive_of):
    return archive_of("whitefly in tomato")


def counts(qa):
    return [group.count for group in qa.desk.waiting().items]


def test_one_need_in_many_words_is_one_item_and_one_answer_reaches_all(qa):
    tickets = [qa.desk.ask(text).ticket for text in ["aphids in cotton", *APHIDS]]
    assert counts(qa) == [4, 1]
    assert len(set(tickets)) == 5
    assert qa.desk.ticket(tickets[1]).status == "waiting"

    change = qa.desk.answer(qa.desk.waiting().items[0].id, ADVICE, by="Asha")

    for text, ticket in zip(APHIDS, tickets[1:], strict=True):
        collected = qa.desk.ticket(ticket)
        assert (collected.question, collected.answer.id, collected.answer.verified) == (text, change.record, True)
        assert qa.ask(text).answer.text == ADVICE
    assert qa.desk.ticket(tickets[0]).answer is None
    assert counts(qa) == [1]
    assert qa.status()["records"] == 2


def test_only_unanswered_asks_at_the_desk_queue(qa):
    texts = ["whitefly in tomato", "who won the cricket match", "weather tomorrow", "how to control whitefly"]
    for text in [*texts, "my brother drank the pesticide"]:
        assert qa.desk.ask(text).ticket is None
    assert qa.desk.ask_expert("my brother drank the pesticide").ticket is None
    assert qa.ask("aphids in mustard").ticket is None
    list(qa.ask_many([Question("aphids in cotton")]))
    assert counts(qa) == []
    [day] = qa.desk.figures().days
    assert (day.answered, day.unanswered, day.clarify, day.other, day.share) == (1, 0, 1, 3, 1.0)


def test_a_second_opinion_waits_and_then_replaces_the_old_answer(qa):
    ticket = qa.desk.ask_expert("whitefly on my tomato").ticket
    [group] = qa.desk.waiting().items
    assert (group.reason, qa.desk.ticket(ticket).status) == ("second_opinion", "waiting")
    assert qa.desk.nearest(group.id)[0].record.id == "r0"
    qa.desk.answer(group.id, "Hang yellow sticky traps, ten to the acre.")
    assert qa.ask("whitefly in tomato").answer.text == qa.desk.ticket(ticket).answer.text != ADVICE


def test_a_visitor_who_repeats_counts_once_and_priority_goes_first(qa):
    assert len({qa.desk.ask("aphids in mustard", visitor="a").ticket for _ in range(3)}) == 1
    qa.desk.ask("Aphids in mustard?", visitor="b")
    qa.desk.ask_expert("bloat in cow", priority=5)
    assert counts(qa) == [1, 2]
    assert [group.count for group in qa.desk.figures().needs] == [2, 1]
    assert qa.desk.waiting(search="MUSTARD").total == 1
    with pytest.raises(NotFoundError):
        qa.desk.ticket("0" * 24)


def test_groups_do_not_drift_along_a_chain(qa, monkeypatch):
    chain = ["aphids in mustard", "aphids on mustard", "aphids on my mustard"]

    def neighbours(a, b, *_):
        near = abs(chain.index(a.plain) - chain.index(b.plain)) <= 1
        return Judgement(0.9, "same_need") if near else Judgement(0.1, "uncertain")

    monkeypatch.setattr(qa.engine.reader, "judge", neighbours)
    for text in chain:
        qa.desk.ask(text)
    assert counts(qa) == [2, 1]


def test_threads_and_another_process_share_one_group(qa):
    script = "import sys; from qa_system import QASystem\nwith QASystem(sys.argv[1]) as qa:\n"
    script += " qa.desk.prepare(); print(flush=True)\n for text in sys.argv[2:]: qa.desk.ask(text)"
    with subprocess.Popen([sys.executable, "-c", script, qa.home, *APHIDS], stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(qa.desk.ask, APHIDS[::-1] * 4))
    assert counts(qa) == [20]
    assert qa.desk.figures().days[0].unanswered == 20


def test_the_queue_survives_a_change_of_models(qa, monkeypatch):
    ticket = qa.desk.ask(APHIDS[0]).ticket
    monkeypatch.setattr("indexing.store._FRAMING", "another")
    with QASystem(qa.home) as newer:
        assert newer.engine.store.catalogue.id != qa.engine.store.catalogue.id
        newer.desk.ask(APHIDS[1])
        newer.desk.ask("aphids in cotton")
        qa.desk.ask("how to control aphids on my cotton")
        assert counts(newer) == [2, 2]
        assert newer.desk.ticket(ticket).status == "waiting"

        with monkeypatch.context() as patch:  # as a running server changes over, and back
            patch.setattr(qa, "_engine", newer.engine)
            qa.desk.ask(APHIDS[2])
        qa.desk.ask(APHIDS[3])
        assert counts(qa) == [4, 2]


def test_a_member_that_the_index_misses_gets_the_groups_answer(qa, monkeypatch):
    qa.desk.ask(APHIDS[0])
    record = qa.desk.answer(1, ADVICE).record
    monkeypatch.setattr(qa.engine.store.index, "search", lambda *_: [])
    reply = qa.desk.ask(APHIDS[1])
    assert (reply.status, reply.answer.id, counts(qa)) == ("answered", record, [])


def test_an_added_record_answers_a_waiting_group_until_it_is_retired(qa):
    ticket = qa.desk.ask(APHIDS[1]).ticket
    qa.add([Record("new", APHIDS[0], ADVICE)])
    assert counts(qa) == []
    assert qa.desk.ticket(ticket).answer.id == "new"
    qa.desk.retire("new")
    assert qa.desk.ticket(ticket).status == "waiting"
    assert counts(qa) == [1]


def test_a_ticket_is_screened_and_masked_when_it_is_collected(qa):
    ticket = qa.desk.ask(APHIDS[0]).ticket
    change = qa.desk.answer(qa.desk.waiting().items[0].id, f"{ADVICE} Ring Mr Rao on 9000000000.")
    assert "9000000000" not in qa.desk.ticket(ticket).answer.text
    qa.add([Record(change.record, APHIDS[0], "Spray endosulfan 35 EC 2 ml per litre.", verified=True)])
    assert qa.desk.ticket(ticket).answer is None
    assert counts(qa) == [1]


def test_duplicates_come_from_the_archive_and_the_queue(qa):
    qa.desk.ask_expert("tomato whitefly control")
    qa.desk.ask("aphids in mustard")
    assert {found.kind for found in qa.desk.duplicates("whitefly on my tomato")} == {"record", "group"}
    assert qa.desk.duplicates("whitefly in cotton") == []


def test_a_batch_is_queued_as_its_questions_would_be_one_by_one(qa, archive_of):
    texts = [APHIDS[0], "will it rain today", "tomato whitefly control", *APHIDS, "aphids in cotton"]
    single = archive_of("whitefly in tomato")
    expected = [single.desk.ask_expert(text) for text in texts]
    replies = qa.desk.ask_expert_many(list(map(Question, texts)))
    assert [(r.reason, r.message, bool(r.ticket)) for r in replies] == [
        (r.reason, r.message, bool(r.ticket)) for r in expected
    ]
    assert [qa.desk.ticket(reply.ticket).question for reply in replies if reply.ticket] == [texts[0], *texts[2:]]
    assert counts(qa) == counts(single) == [5, 1, 1]


def test_every_page_of_the_queue_has_its_share_and_the_same_total(qa):
    crops = ["mustard", "cotton", "okra", "cabbage", "potato"]
    qa.desk.ask_many([Question(text) for text in ["bloat in cow", *(f"aphids in {crop}" for crop in crops)]])
    qa.desk.ask("aphids in okra")
    ordered = [f"aphids in {crop}" for crop in ("okra", "mustard", "cotton", "cabbage", "potato")]
    for offset, limit in [(0, 2), (2, 2), (4, 2), (3, 2), (0, 5), (0, 9), (5, 2), (9, 2)]:
        page = qa.desk.waiting(offset, limit, search="APHID")
        assert ([group.question for group in page.items], page.total) == (ordered[offset : offset + limit], 5)
    assert qa.desk.waiting(search="locust").total == 0
