"""Merges the pieces of SQLite's search index while the server is calm. A search seeks in every piece."""

import asyncio
from contextlib import suppress

from wakelog.model.problems import Problem
from wakelog.storage import sqlite_index
from wakelog.storage.reader import INSTALL, Reader
from wakelog.storage.segments import Segment
from wakelog.storage.store import Store
from wakelog.storage.transaction import Transaction

PAUSE_SECONDS = 2
_CALM_EVENTS = 500
# A segment that retention has thinned is being merged by its scrub.
_SEGMENTS = f"SELECT {', '.join(Segment._fields)} FROM segments WHERE thinned IS NULL"


async def tidy_forever(store: Store) -> None:
    tidy: set[Segment] = set()
    seen = None
    while not store.database.postgres:
        await asyncio.sleep(PAUSE_SECONDS)
        with suppress(Problem):
            before, (seen, segments) = seen, await store.read(INSTALL, _look)
            # A segment's times move as it grows, which makes it another member of the set.
            tidy &= set(segments)
            if before is None:
                continue
            for segment in segments:
                while segment not in tidy and (await store.read(INSTALL, _events)) - before < _CALM_EVENTS:
                    if await store.write(segment.company, _step, segment):
                        tidy.add(segment)


def _events(reader: Reader) -> int:
    return int(reader.sql("SELECT coalesce(sum(last_seq), 0) FROM companies")[0][0])


def _look(reader: Reader) -> tuple[int, list[Segment]]:
    return _events(reader), [Segment(*row) for row in reader.sql(f"{_SEGMENTS} ORDER BY latest DESC")]


def _step(tx: Transaction, segment: Segment) -> bool:
    """True if there is no more to do."""
    this_one = f"{_SEGMENTS} AND company = ? AND span = ? AND generation = ? AND audit = ?"
    return not tx.sql(this_one, segment[:4]) or sqlite_index.tidy(tx, segment.table)
