"""Keeps the copy of usage that spend is added up from."""

from collections.abc import Iterable
from typing import Any

from wakelog.log.rows import amounts
from wakelog.model.events import Event, Usage
from wakelog.model.times import to_millis
from wakelog.query.facts import RESTRICTED_CATEGORIES
from wakelog.storage.schema.money import charges
from wakelog.storage.transaction import Transaction

_COLUMNS = [f'"{column.name}"' for column in charges.columns]


def add_charges(tx: Transaction, events: Iterable[Event]) -> None:
    used = [
        (event, usage)
        for event in events
        if (usage := event.usage) is not None and event.category not in RESTRICTED_CATEGORIES
    ]
    if used:
        tx.load("charges", _COLUMNS, [_row(tx.company, event, usage) for event, usage in used])
    for agent in {event.agent for event, _ in used}:
        tx.signal("spend", agent or "")


def remove_charges(tx: Transaction, seqs: Iterable[int]) -> None:
    """Call it before these events' rows leave the hot store or are erased."""
    places = tx.sql_among(
        "SELECT company, time, seq FROM events WHERE company = ? AND seq {among}", [tx.company], seqs
    )
    tx.sql_many("DELETE FROM charges WHERE company = ? AND time = ? AND seq = ?", places)


def _row(company: int, event: Event, usage: Usage) -> tuple[Any, ...]:
    labels = event.agent, event.team, usage.model, event.task, event.run
    return company, to_millis(event.at), event.seq, event.imported, *labels, *amounts(usage)
