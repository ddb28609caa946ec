"""Slow work in a server is held up on purpose here, to show that no request waits for it."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from indexing.events import EventReader
from qa_system import QASystem, home, suggestions
from qa_system.desk import leaders


@contextmanager
def held_up(monkeypatch, owner, name):
    """Calls of this method wait until the block ends. Gives an event that is set once one is waiting."""
    entered, released, method = threading.Event(), threading.Event(), getattr(owner, name)

    def waiting(*arguments):
        entered.set()
        released.wait(60)
        return method(*arguments)

    monkeypatch.setattr(owner, name, waiting)
    try:
        yield entered
    finally:
        released.set()


def test_a_write_does_not_wait_for_new_models_and_they_know_it(archive_of, needs, add_embedder, until, monkeypatch):
    server = archive_of("rust in wheat")
    server.desk.ask("bloat in cow")
    server.follow()
    old = server.engine
    with ThreadPoolExecutor() as pool, held_up(monkeypatch, server, "_before_serving") as entered:
        with QASystem(server.home) as admin:
            admin.models.activate(add_embedder(server.home))
        monkeypatch.delattr(leaders, "_read")  # whoever activated the models has read the queue with them
        assert entered.wait(60)
        assert pool.submit(server.add, needs[:1]).result(30).added == 1
        assert server.engine is old
    until(lambda: server.ask(needs[0].question).answer.id == needs[0].id and server.engine is not old)
    assert server.ask(needs[0].question).answer.id == needs[0].id
    server.desk.ask("my cow has bloat")
    assert [group.count for group in server.desk.waiting().items] == [2]


def test_suggestions_go_on_while_a_large_change_is_read(archive_of, needs, until, monkeypatch):
    server = archive_of("rust in wheat")
    server.suggestions.prepare()
    monkeypatch.setattr(suggestions, "_READ_AT_ONCE", 2)

    def offered():
        return {item.id for item in server.suggestions.offer(limit=20).suggestions}

    server.add(needs[:1])
    assert offered() == {"r0", needs[0].id}
    with held_up(monkeypatch, EventReader, "read") as entered:
        server.add(needs[1:4])
        assert offered() == {"r0", needs[0].id}
        assert entered.wait(60)
        assert offered() == {"r0", needs[0].id}
    until(lambda: len(offered()) == 5)


def test_a_server_leaves_a_large_import_to_its_writer_unless_that_has_died(archive_of, needs, until, monkeypatch):
    monkeypatch.setattr(home, "_SMALL_CHANGE", 5)
    monkeypatch.setattr(home, "_WRITER_SECONDS", 600)
    server = archive_of("rust in wheat")
    server.follow()
    server.archive.write(needs[:5])
    until(lambda: server.ask(needs[4].question).answer)

    server.archive.write(needs[5:20])
    turns, lease = [], server.engine.store.catalogue.lease
    monkeypatch.setattr(server.engine.store.catalogue, "lease", lambda: turns.append(lease()))
    until(lambda: len(turns) > 2)
    assert server.ask(needs[19].question).answer is None
    monkeypatch.setattr(home, "_WRITER_SECONDS", 0)
    until(lambda: server.ask(needs[19].question).answer)
