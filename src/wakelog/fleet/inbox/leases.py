"""An agent takes an item for a while. Only its acknowledgement removes it."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Row

from wakelog.access import Caller
from wakelog.fleet.agents.state import INACTIVE
from wakelog.model.events import Actor
from wakelog.model.inbox import LEASE_SECONDS, Affected, Item, ItemKind
from wakelog.model.times import EPOCH, timestamp
from wakelog.storage.schema.agents import agents, inbox
from wakelog.storage.transaction import Transaction

LEASE = timedelta(seconds=LEASE_SECONDS)


def lease(tx: Transaction, agent: Caller, kinds: Sequence[ItemKind], limit: int) -> list[Item]:
    if (row := tx.find(agents, agent.id)) is None or row.status in INACTIVE:
        return []
    own = inbox.c.agent == agent.id
    free = tx.select(inbox, own, inbox.c.kind.in_(kinds), inbox.c.leased_until <= tx.now)
    rows = tx.all(free.order_by(inbox.c.number).limit(limit))
    if rows:
        taken = inbox.c.number.in_([row.number for row in rows])
        tx.update(inbox, own, taken, leased_until=tx.now + LEASE, attempts=inbox.c.attempts + 1)
    return [as_item(row, attempts=row.attempts + 1) for row in rows]


def acknowledge(tx: Transaction, agent: Caller, ids: list[str]) -> Affected:
    if count := tx.delete(inbox, *_named(agent, ids)):
        tx.signal("handled", agent.id)
    return Affected(count)


def extend(tx: Transaction, agent: Caller, ids: list[str]) -> Affected:
    taken = inbox.c.leased_until > EPOCH
    return Affected(tx.update(inbox, *_named(agent, ids), taken, leased_until=tx.now + LEASE))


def release(tx: Transaction, agent: Caller, ids: list[str]) -> Affected:
    """Gives items back unhandled. They keep their place in the queue."""
    count = tx.update(inbox, *_named(agent, ids), leased_until=EPOCH)
    tx.signal("inbox", agent.id)
    return Affected(count)


def as_item(row: Row[Any], *, attempts: int) -> Item:
    return Item(
        id=row.id,
        kind=row.kind,
        trigger=row.trigger,
        activity=row.activity,
        conversation=row.conversation,
        text=row.text,
        detail=row.detail or {},
        sender=row.sender and Actor(**row.sender),
        created=timestamp(row.created),
        attempts=attempts,
    )


def _named(agent: Caller, ids: list[str]) -> tuple[ColumnElement[bool], ...]:
    agent.require_agent()
    return inbox.c.agent == agent.id, inbox.c.id.in_([id for id in ids if "\0" not in id])
