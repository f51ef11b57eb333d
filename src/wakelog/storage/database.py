"""Opens SQLite or PostgreSQL with the settings that durability rests on."""

import fcntl
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy import URL, Connection, Engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from wakelog.model.problems import Unavailable
from wakelog.storage.settings import Settings

READERS = 8
READ_DEADLINE_SECONDS = 20

_SQLITE_ANY = "PRAGMA temp_store=MEMORY; PRAGMA busy_timeout=10000;"
_SQLITE_READER = "PRAGMA query_only=ON; PRAGMA cache_size=-8000;"
# `fullfsync` makes macOS reach the disk. The rest trade WAL size for fewer checkpoints.
_SQLITE_WRITER = """
    PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA secure_delete=ON;
    PRAGMA cache_size=-65536; PRAGMA wal_autocheckpoint=16384; PRAGMA journal_size_limit=134217728;
"""
_POSTGRES_READER = f"""
    SET statement_timeout = '{READ_DEADLINE_SECONDS}s'; SET jit = off; SET work_mem = '32MB';
    SET plan_cache_mode = force_custom_plan
"""
_POSTGRES_WRITER = """
    SET jit = off; SET idle_in_transaction_session_timeout = '60s';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'
"""
# A host that vanishes closes no connection, and the defaults would wait for it for hours.
_POSTGRES_PATIENCE = {
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "4",
    "tcp_user_timeout": "30000",
}
_OUTAGES = (
    "SQLITE_FULL",
    "SQLITE_IOERR",
    "SQLITE_BUSY",
    "SQLITE_CANTOPEN",
    "SQLITE_READONLY",
    "SQLITE_NOMEM",
)


class CannotOpen(Unavailable):
    """The storage is not one that this server may use."""


class Database:
    """A pool of read-only connections or, with `writing`, the one connection that writes."""

    def __init__(self, settings: Settings, *, writing: bool) -> None:
        self.url = _url(settings)
        self.postgres = self.url.get_backend_name() == "postgresql"
        self._writing = writing
        self._inodes: dict[Path, int] = {}
        self.engine = self._postgres_engine() if self.postgres else self._sqlite_engine()
        self.engine.update_execution_options(settings=settings)

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends."""
        with self._turn(), self.engine.begin() as connection:
            if not self.postgres:
                self._check_files()
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One snapshot, however many statements read it."""
        with self.engine.connect() as connection, connection.begin() as snapshot:
            if not self.postgres:
                driver_of(connection).execute("BEGIN")
            yield connection
            snapshot.commit()

    @contextmanager
    def at_rest(self) -> Iterator[bool]:
        """Empties SQLite's log and keeps writers out. It gives False if a reader is in the way."""
        with self._turn(), self.engine.connect() as connection:
            driver = driver_of(connection)
            # Every write waits while this waits for readers.
            driver.execute("PRAGMA busy_timeout=200")
            try:
                ((busy, _, _),) = driver.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                driver.executescript(f"{_SQLITE_ANY} PRAGMA shrink_memory;")
            yield not busy

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        # Older SQLite can corrupt a WAL when one connection checkpoints while another writes.
        if self.postgres:
            yield
            return
        with Path(f"{self.url.database}-turn").open("a") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            yield

    def _check_files(self) -> None:
        """SQLite would go on committing to a file that has been deleted."""
        for path, inode in self._inodes.items():
            if not path.exists() or path.stat().st_ino != inode:
                raise Unavailable(f"The database file {path.name} was removed or replaced.", retry_after=30)

    def _sqlite_engine(self) -> Engine:
        def connect() -> sqlite3.Connection:
            path = Path(str(self.url.database)).absolute()
            # A reader that made a missing file anew would discard the log beside it.
            address = f"{path.as_uri()}?mode={'rwc' if self._writing else 'rw'}"
            connection = sqlite3.connect(
                address,
                uri=True,
                isolation_level=None,
                check_same_thread=False,
                cached_statements=512,
            )
            connection.executescript(_SQLITE_ANY + (_SQLITE_WRITER if self._writing else _SQLITE_READER))
            if self._writing:
                connection.execute("PRAGMA schema_version")  # The first read makes the log.
                self._inodes = {file: file.stat().st_ino for file in (path, Path(f"{path.resolve()}-wal"))}
            return connection

        return sqlalchemy.create_engine(self.url, creator=connect, **self._pool())

    def _postgres_engine(self) -> Engine:
        try:
            engine = sqlalchemy.create_engine(
                self.url,
                isolation_level="READ COMMITTED" if self._writing else "REPEATABLE READ",
                connect_args={"client_encoding": "utf8"},
                pool_pre_ping=True,
                **self._pool(),
            )
        except ImportError:
            raise CannotOpen("PostgreSQL needs its driver. In the clone: pip install '.[postgres]'") from None

        @event.listens_for(engine, "connect")
        def configure(connection: Any, _record: object) -> None:
            connection.execute(_POSTGRES_WRITER if self._writing else _POSTGRES_READER)
            connection.commit()

        return engine

    def _pool(self) -> dict[str, Any]:
        # Parameters hold agents' text, which must not reach the server's log inside an error.
        size = 1 if self._writing else READERS + 1
        return {"pool_size": size, "max_overflow": 0, "pool_use_lifo": True, "hide_parameters": True}


def driver_of(connection: Connection) -> Any:
    """The driver's own connection, for statements on the hot path."""
    return connection.connection.driver_connection


def outage(error: BaseException) -> Unavailable | None:
    """The refusal to answer with if the error is the storage's fault and may pass."""
    cause = error.orig if isinstance(error, DBAPIError) and error.orig else error
    if isinstance(cause, sqlite3.Error):
        passing = getattr(cause, "sqlite_errorname", "").startswith(_OUTAGES)
    else:
        kinds = {kind.__name__ for kind in type(cause).__mro__}
        passing = bool(kinds & {"OperationalError", "OSError"})
    reason = str(cause).partition("\n")[0]
    return Unavailable(f"The database is not available: {reason}", retry_after=2) if passing else None


def _url(settings: Settings) -> URL:
    if not settings.db:
        return URL.create("sqlite", database=str(settings.sqlite_file))
    try:
        url = make_url(settings.db)
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg", query={**_POSTGRES_PATIENCE, **url.query})
    if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise CannotOpen("--db takes postgresql://user@host/database or sqlite:///path/to/file.")
