"""Fixed statistics for SQLite's query planner (sqlite.org/lang_analyze.html, "Fixed results of ANALYZE").

Without any, it takes ten rows to share an index's first value. But nearly all rows share their edition or state, so
it would read a whole table to find a few rows. Fixed figures also hold while a new archive is still being filled.
"""

from sqlalchemy import Connection, text

# The rows in all, then those that share each further column of the index. `sz` is a row's cost: reading a whole
# edition is quicker from the table itself than through its index.
_STATISTICS = (
    ("entries", "entries", "1000000 1000000 3 1 sz=20"),
    ("entries", "ix_entries_record", "1000000 1000000 1 sz=200"),
    ("points", "sqlite_autoindex_points_1", "1000000 1000000 1"),
    ("points", "ix_points_key", "1000000 1000000 1"),
    ("desk_readings", "sqlite_autoindex_desk_readings_1", "1000000 1000000 1"),
    ("desk_groups", "ix_desk_groups_order", "1000000 500000 500000 1000"),
)


def has_statistics(connection: Connection) -> bool:
    return bool(connection.scalar(text("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_stat1'")))


def write_statistics(connection: Connection) -> None:
    run = connection.exec_driver_sql
    run("ANALYZE sqlite_master")  # this makes the table, and later reloads it
    run("DELETE FROM sqlite_stat1")
    run("INSERT INTO sqlite_stat1 VALUES (?, ?, ?)", list(_STATISTICS))
    run("ANALYZE sqlite_master")
