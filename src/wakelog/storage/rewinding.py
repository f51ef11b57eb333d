"""Ends the waits that a clock has left far in the future by going back."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, select

from wakelog.model.problems import Problem
from wakelog.model.times import SKEW
from wakelog.storage.reader import INSTALL, Reader
from wakelog.storage.schema import metadata
from wakelog.storage.store import Store
from wakelog.storage.sweeper import INTERVAL_SECONDS
from wakelog.storage.transaction import Transaction


class Wait(NamedTuple):
    table: str
    column: str
    longest: timedelta
    judged_by: str | None = None
    """The column that is never further ahead than `longest`, if that is another one."""

    def stranded(self, reader: Reader) -> ColumnElement[bool]:
        return metadata.tables[self.table].c[self.judged_by or self.column] > reader.now + self.longest + SKEW


async def rewind_forever(store: Store, waits: Sequence[Wait]) -> None:
    # The clock may also have gone back while the server was down.
    latest, wanted = store.clock(), True
    while True:
        now = store.clock()
        latest = max(latest, now)
        if wanted := wanted or now < latest - SKEW:
            with suppress(Problem):
                for company in await store.read(INSTALL, _companies_with_stranded, waits):
                    await store.write(company, _end_stranded, waits)
                latest, wanted = now, False
        await asyncio.sleep(INTERVAL_SECONDS)


def _companies_with_stranded(reader: Reader, waits: Sequence[Wait]) -> set[int]:
    queries = (select(metadata.tables[wait.table].c.company).where(wait.stranded(reader)) for wait in waits)
    return {row.company for query in queries for row in reader.all(query.distinct())}


def _end_stranded(tx: Transaction, waits: Sequence[Wait]) -> None:
    for wait in waits:
        tx.update(metadata.tables[wait.table], wait.stranded(tx), **{wait.column: tx.now})
