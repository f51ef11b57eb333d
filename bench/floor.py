"""The least that durable, searchable storage can cost in SQLite: no HTTP, parsing, checks or totals."""

import sqlite3
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import msgspec

from bench.fleet import Event
from bench.scan import fields_of, texts_of
from bench.workload import batched

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA cache_size = -65536;
CREATE TABLE IF NOT EXISTS events (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, body BLOB NOT NULL);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(text, content = '', columnsize = 0);
"""


def insert(folder: Path, events: Iterable[Event]) -> float:
    """Add the events in commits of 500, and return events a second. Preparing the rows is not timed."""
    count, seconds = 0, 0.0
    with closing(sqlite3.connect(folder / "floor.db")) as database:
        database.executescript(SCHEMA)
        [(last,)] = database.execute("SELECT coalesce(max(seq), 0) FROM events")
        for batch in batched(events, 500):
            numbered = list(enumerate(batch, last + count + 1))
            rows = [(seq, event["id"], msgspec.json.encode(event)) for seq, event in numbered]
            texts = [(seq, " ".join([*fields_of(one).values(), *texts_of(one)])) for seq, one in numbered]
            started = time.perf_counter()
            with database:
                database.executemany("INSERT INTO events VALUES (?, ?, ?)", rows)
                database.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", texts)
            seconds += time.perf_counter() - started
            count += len(batch)
    return count / seconds
