"""What Prefect and Phoenix have in common: an HTTP API in front of a SQLite file."""

import sqlite3
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec

from bench.connection import Connection
from bench.fleet import Event
from bench.load import post_all
from bench.process import ServerProcess
from bench.questions import Filter
from bench.timing import wait_until
from bench.workload import batched
from tests.support.postgres import free_port

STORE_SECONDS = 600


def since(query: Filter) -> str:
    return (datetime.now(UTC) - timedelta(days=query.days or 365)).isoformat()


def sql_time(event: Event) -> str:
    """As SQLAlchemy stores a time in SQLite."""
    return f"{event['time'][:10]} {event['time'][11:-1]}000"


def json_text(value: object) -> str:
    return msgspec.json.encode(value).decode()


class Service(ABC):
    name: str
    ingest_path: str
    file_name: str
    table: str

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.port = free_port()
        self.api = Connection(self.port)

    @abstractmethod
    def launch(self) -> ServerProcess: ...

    @abstractmethod
    def body(self, events: list[Event]) -> object:
        """The request that reports these events."""

    @abstractmethod
    def insert(self, database: sqlite3.Connection, events: list[Event]) -> None:
        """Write the rows that the product would have written for these events."""

    @abstractmethod
    def search(self, query: Filter) -> Callable[[], list[str]]:
        """A call that fetches the newest page and returns its ids."""

    @contextmanager
    def running(self) -> Iterator[ServerProcess]:
        with self.launch() as process, closing(self.api):
            if exposed := process.listening_beyond_loopback():
                raise RuntimeError(f"{self.name} is listening on {exposed}, so it was stopped.")
            yield process

    def ingest(self, events: list[Event], *, batch: int, connections: int) -> float:
        """Events a second until all are stored. Both products reply first and store afterwards."""
        bodies = [msgspec.json.encode(self.body(some)) for some in batched(events, batch)]
        total = self.stored() + len(events)
        started = time.perf_counter()
        post_all(self.port, self.ingest_path, {}, bodies, connections)
        wait_until(lambda: self.stored() == total, f"{self.name} to store", seconds=STORE_SECONDS, every=0.1)
        return len(events) / (time.perf_counter() - started)

    def stored(self) -> int:
        with closing(sqlite3.connect(self.folder / self.file_name, timeout=60)) as database:
            return int(database.execute(f"SELECT count(*) FROM {self.table}").fetchone()[0])

    def fill(self, events: Iterable[Event]) -> None:
        """Add events with the server stopped. Through the API a million would take hours."""
        with closing(sqlite3.connect(self.folder / self.file_name)) as database:
            database.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000;")
            for some in batched(events, 50_000):
                with database:
                    self.insert(database, some)
            database.execute("ANALYZE")
