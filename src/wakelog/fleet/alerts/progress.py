"""A webhook's place in the log, and which node may move it. Each change checks under the company's lock."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import Row

from wakelog.model.alerts import Try
from wakelog.model.events import encode
from wakelog.model.times import to_millis
from wakelog.storage.schema.alerts import webhook_tries, webhooks
from wakelog.storage.transaction import Transaction

LEASE = timedelta(seconds=30)
LONGEST_BACK_OFF = timedelta(minutes=10)
TRIES_KEPT = 100
HEALTHY = {"failures": 0, "failing_since": None, "error": None}

_FREE = "SELECT id, position, failures FROM webhooks WHERE company = ? AND (due IS NULL OR due <= ?)"
_CLAIM = "UPDATE webhooks SET lease = ?, due = ? WHERE company = ? AND id = ?"
_PASS = (
    "UPDATE webhooks SET position = ?, lease = NULL, due = NULL, failures = 0, failing_since = NULL,"
    " error = NULL WHERE company = ? AND id = ?"
)


class Move(NamedTuple):
    """What was found after `position`: nothing to send up to `end`, or, without one, something."""

    id: str
    position: int
    end: int | None


def claim_or_pass(tx: Transaction, moves: list[Move], lease: str) -> set[str]:
    """The ids of those claimed. One that another node has taken or moved since it was read is left alone."""
    free = {
        id: (position, failures) for id, position, failures in tx.sql(_FREE, (tx.company, to_millis(tx.now)))
    }
    moves = [move for move in moves if move.id in free and free[move.id][0] == move.position]
    claimed = {move.id for move in moves if move.end is None}
    tx.sql_many(_CLAIM, [(lease, to_millis(tx.now + LEASE), tx.company, id) for id in claimed])
    tx.sql_many(_PASS, [(move.end, tx.company, move.id) for move in moves if move.end is not None])
    if any(free[move.id][1] for move in moves):
        tx.signal("webhooks")
    return claimed


def settle(tx: Transaction, id: str, lease: str, position: int, tries: list[Try], *, go_on: bool) -> bool:
    """Note how far it got. True if this node still has the lease, which a failure gives up."""
    row = tx.find(webhooks, id)
    if row is None or row.lease != lease:
        return False
    values: dict[str, Any] = {"position": position} | (HEALTHY if position > row.position else {})
    if delivered := sum(one.delivered for one in tries):
        values |= {"delivered": row.delivered + delivered, "last_delivered": tx.now}
    if tries and not tries[-1].delivered:
        failures, go_on = tries[-1].attempt, False
        since = row.failing_since if failures > 1 else tx.now
        values |= {"failures": failures, "failing_since": since, "error": tries[-1].error}
        values |= {"lease": None, "due": tx.now + back_off(failures)}
    else:
        values |= {"due": tx.now + LEASE} if go_on else {"lease": None, "due": None}
    tx.update(webhooks, webhooks.c.id == id, **values)
    _keep(tx, row, tries)
    return go_on


def note_test(tx: Transaction, id: str, outcome: Try) -> None:
    if (row := tx.find(webhooks, id)) is not None:
        _keep(tx, row, [outcome])


def back_off(failures: int) -> timedelta:
    return min(timedelta(seconds=2 ** min(failures - 1, 20)), LONGEST_BACK_OFF)


def _keep(tx: Transaction, row: Row[Any], tries: Sequence[Try]) -> None:
    if not tries:
        return
    count = row.tries + len(tries)
    numbered = [(tx.company, row.id, n, encode(one).decode()) for n, one in enumerate(tries, row.tries + 1)]
    tx.load("webhook_tries", [column.name for column in webhook_tries.columns], numbered)
    own = (tx.company, row.id)
    tx.sql(
        "DELETE FROM webhook_tries WHERE company = ? AND webhook = ? AND number <= ?",
        (*own, count - TRIES_KEPT),
    )
    tx.sql("UPDATE webhooks SET tries = ? WHERE company = ? AND id = ?", (count, *own))
    tx.signal("webhooks")
