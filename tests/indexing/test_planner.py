from sqlalchemy import Engine, event

from qa_system import Record

ADVICE = "Hang yellow sticky traps."


def test_a_small_change_reads_little_of_a_large_archive(archive_of):
    qa = archive_of(*["aphids in mustard"] * 3_000)
    qa.add([Record("first", "thrips in onion", ADVICE)])
    qa.suggestions.events()
    qa.desk.withheld()
    steps = []

    def count_steps(connection, *_):
        connection.connection.driver_connection.set_progress_handler(lambda: steps.append(1), 1)

    event.listen(Engine, "before_cursor_execute", count_steps)
    try:
        qa.add([Record(f"new{at}", "whitefly in okra", ADVICE) for at in range(5)])
        assert len(qa.suggestions.events()) == 3_006
        assert qa.desk.withheld().total == 0
    finally:
        event.remove(Engine, "before_cursor_execute", count_steps)
    assert 0 < len(steps) < 6_000, "A query reads a whole table, which takes 3 or more of SQLite's steps a row."
