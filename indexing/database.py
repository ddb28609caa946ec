"""Connections to the SQL database, and its migrations."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import (
    BigInteger,
    Connection,
    Engine,
    create_engine,
    event,
    func,
    inspect,
    literal,
    make_url,
    select,
    text,
)
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from components.errors import InputError, StorageError
from components.text import key_of
from indexing.planner import has_statistics, write_statistics

MIGRATIONS = Path(__file__).parent / "migrations"
_WAIT_SECONDS = 60
# Without these, a server that has vanished from the network holds each request for a quarter of an hour.
_POSTGRESQL_DEFAULTS = {"connect_timeout": "3", "tcp_user_timeout": "10000", "keepalives_idle": "5"}


def formats() -> list[str]:
    """The archive formats that this release opens, oldest first: one for each migration."""
    return sorted((path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py")), key=int)


class Database:
    """Opens a database by URL and brings it to the current format. Its faults become `StorageError`."""

    def __init__(self, url: str) -> None:
        self._engine = _engine_for(url)
        self._sqlite = self._engine.name == "sqlite"
        self._locking: ContextVar[Connection | None] = ContextVar("locking", default=None)
        self._migrate()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._reaching(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction. Writers take turns, so revisions become visible in order."""
        # Writing through the connection that holds a lock means that whoever loses the lock can write no more.
        locked = self._locking.get()
        with self._reaching(), nullcontext(locked) if locked else self.reading() as connection, connection.begin():
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self._sqlite else "SELECT pg_advisory_xact_lock(24741)")
            yield connection

    def lock(self, name: str, wait: bool) -> AbstractContextManager[bool]:
        """Gives whether it is held. It binds this database's users on every machine, and ends with its process."""
        return self._file_lock(name, wait) if self._sqlite else self._advisory_lock(name, wait)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _file_lock(self, name: str, wait: bool) -> Iterator[bool]:
        lock = FileLock(Path(str(self._engine.url.database)).parent / "locks" / name, blocking=wait)
        with self._reaching(OSError), suppress(Timeout):
            lock.acquire()
        try:
            yield lock.is_locked
        finally:
            lock.release()

    @contextmanager
    def _advisory_lock(self, name: str, wait: bool) -> Iterator[bool]:
        with self.reading() as connection:
            take = func.pg_advisory_lock if wait else func.pg_try_advisory_lock
            held = connection.scalar(select(take(literal(key_of(name), BigInteger)))) is not False
            connection.commit()
            before = self._locking.set(connection if held else None)
            try:
                yield held
            finally:
                self._locking.reset(before)
                if held and not connection.invalidated:
                    connection.execute(select(func.pg_advisory_unlock_all()))

    @contextmanager
    def _reaching(
        self, faults: type[Exception] | tuple[type[Exception], ...] = (DBAPIError, PoolTimeout)
    ) -> Iterator[None]:
        try:
            yield
        except faults as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0].rstrip(".")
            if isinstance(error, DataError):
                raise InputError(f"The archive cannot take this value: {cause}. Change it, then try again.") from error
            where = self._engine.url.set(query={}).render_as_string(hide_password=True)
            raise StorageError(
                f"The archive at {where} failed: {cause}. Check its disk or server, then try again."
            ) from error

    def _migrate(self) -> None:
        with self.reading() as connection:
            stamped = inspect(connection).has_table("alembic_version")
            found = connection.scalar(text("SELECT version_num FROM alembic_version")) if stamped else None
            planned = not self._sqlite or has_statistics(connection)
        if found is not None and found not in formats():
            raise StorageError(f"This archive has format {found}, which is newer than this release. Upgrade agriqa.")
        if found != formats()[-1]:
            from alembic import command
            from alembic.config import Config

            with self.writing() as connection:
                config = Config(attributes={"connection": connection})
                config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
                command.upgrade(config, "head")
        if not planned:
            with self.writing() as connection:
                write_statistics(connection)


def _engine_for(address: str) -> Engine:
    try:
        url = make_url(address)
        if url.drivername in ("postgres", "postgresql"):
            url = url.set(drivername="postgresql+psycopg")
        if url.get_backend_name() == "postgresql":
            url = url.set(query={**_POSTGRESQL_DEFAULTS, **url.query})
            return create_engine(url, pool_size=8, max_overflow=16, pool_timeout=10, pool_pre_ping=True)
        if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
            raise ValueError("neither a SQLite file nor PostgreSQL")
    except (ArgumentError, ValueError) as error:  # its message may quote the password
        raise InputError(
            "Cannot use AGRIQA_DATABASE_URL. Give one like postgresql://user:password@host/name."
        ) from error
    except ImportError as error:
        raise InputError('AGRIQA_DATABASE_URL needs a driver for PostgreSQL. Run: pip install ".[server]"') from error
    engine = create_engine(url, pool_size=8, max_overflow=40, connect_args={"timeout": _WAIT_SECONDS})
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: Any, _: Any) -> None:
    connection.isolation_level = None  # `Database.writing` begins transactions itself
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "cache_size=-16000", "secure_delete=FAST"):
        connection.execute(f"PRAGMA {pragma}")
