"""Does what has fallen due. A deadline is an indexed column, so it survives a crash and nodes share it."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import Column, Row, Table, select

from wakelog.model.problems import Problem, Unavailable
from wakelog.storage.database import outage
from wakelog.storage.reader import INSTALL, Reader
from wakelog.storage.schema import metadata
from wakelog.storage.store import Store
from wakelog.storage.transaction import Transaction

INTERVAL_SECONDS = 0.5
_RETRY_AFTER = timedelta(minutes=1)

logger = logging.getLogger(__name__)


class Deadline(NamedTuple):
    table: str
    column: str
    handle: Callable[[Transaction, Sequence[Row[Any]]], None] | None = None
    """Takes due rows, and must move or clear the time of each. Without it they are deleted."""
    batch: int = 200
    """Rows a transaction. Each transaction waits its turn behind ingest."""

    @property
    def due(self) -> Column[Any]:
        return metadata.tables[self.table].c[self.column]


async def sweep_forever(store: Store, deadlines: Sequence[Deadline]) -> None:
    while True:
        try:
            await sweep(store, deadlines)
        except Unavailable as problem:
            logger.debug("The sweep must wait: %s", problem.detail)
        except Exception:
            logger.exception("The sweep failed")
        await asyncio.sleep(INTERVAL_SECONDS)


async def sweep(store: Store, deadlines: Sequence[Deadline]) -> None:
    for company, deadline in await store.read(INSTALL, _find_due, deadlines):
        try:
            while await store.write(company, _handle_due, deadline) == deadline.batch:
                pass
        except Unavailable:
            raise
        except Problem:
            await store.write(company, _handle_due_singly, deadline)


def _find_due(reader: Reader, deadlines: Sequence[Deadline]) -> list[tuple[int, Deadline]]:
    # Not DISTINCT, which would tempt the planner to walk the primary key instead of the deadline's index.
    found = []
    for deadline in deadlines:
        due = deadline.due
        rows = reader.all(select(due.table.c.company).where(due <= reader.now).order_by(due).limit(10_000))
        found += [(company, deadline) for company in {row.company for row in rows}]
    return found


def _due_rows(tx: Transaction, deadline: Deadline) -> Sequence[Row[Any]]:
    # Read again under the company's lock: another node may have got here first.
    due = deadline.due
    own = due.table.c.company + 0 == tx.company
    return tx.all(select(due.table).where(own, due <= tx.now).order_by(due).limit(deadline.batch))


def _handle_due(tx: Transaction, deadline: Deadline) -> int:
    if deadline.handle is None:
        tx.delete(deadline.due.table, deadline.due <= tx.now)
        return 0
    if rows := _due_rows(tx, deadline):
        deadline.handle(tx, rows)
    return len(rows)


def _handle_due_singly(tx: Transaction, deadline: Deadline) -> None:
    """Put off the rows that raise, so that they cannot block the rest."""
    for row in _due_rows(tx, deadline) if deadline.handle else ():
        attempt = Transaction(tx.connection, tx.company, tx.now, tx.rules)
        tx.sql("SAVEPOINT due")
        try:
            if deadline.handle:
                deadline.handle(attempt, [row])
            attempt.flush()
            tx.signals |= attempt.signals
        except Exception as error:
            if outage(error):
                raise
            logger.exception("A due row of %s failed, and will be tried again", deadline.table)
            tx.sql("ROLLBACK TO due")
            _put_off(tx, deadline.due.table, row, deadline.column)
        tx.sql("RELEASE due")


def _put_off(tx: Transaction, table: Table, row: Row[Any], column: str) -> None:
    same_row = (key == getattr(row, key.name) for key in table.primary_key)
    tx.update(table, *same_row, **{column: tx.now + _RETRY_AFTER})
