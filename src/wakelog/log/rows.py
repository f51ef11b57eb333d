"""An event's rows in the hot store, written and read."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import msgspec

from wakelog.log.checks import COST_PLACES
from wakelog.log.drafts import Draft
from wakelog.model.events import Event, Usage, encode
from wakelog.storage import bodies, index
from wakelog.storage.reader import Reader
from wakelog.storage.schema.log import events
from wakelog.storage.transaction import Transaction

MICRO = 1_000_000

_EVENT_COLUMNS = [f'"{column.name}"' for column in events.columns]
_NO_USAGE = (0, 0, 0, 0)

decode_event = msgspec.json.Decoder(Event).decode


def insert(tx: Transaction, drafts: list[Draft]) -> None:
    """Store and index drafts that are sealed and numbered."""
    company = tx.company
    tx.load("events", _EVENT_COLUMNS, [_event_row(company, draft.event, draft.millis) for draft in drafts])
    index.add(tx, [(one.millis, one.event.seq, one.event.audit is not None, one.terms) for one in drafts])


def delete(tx: Transaction, entries: list[index.Entry]) -> None:
    index.remove(tx, entries)
    seqs = sorted(seq for _, seq, _, _ in entries)
    tx.sql_among("DELETE FROM events WHERE company = ? AND seq {among}", [tx.company], seqs)


def last_seq(reader: Reader) -> int:
    last: int = reader.sql("SELECT last_seq FROM companies WHERE company = ?", [reader.company])[0][0]
    return last


def json_by_seq(reader: Reader, seqs: Iterable[int]) -> dict[int, tuple[bytes, bool]]:
    """Each hot event's JSON, and whether it is an audit entry."""
    return {seq: (json, audit) for seq, _, json, audit in hot(reader, seqs)}


def hot(reader: Reader, seqs: Iterable[int]) -> list[tuple[int, int, bytes, bool]]:
    """Of those that are hot, the seq, the time, the JSON, and whether it is an audit entry."""
    statement = "SELECT seq, time, body, audit FROM events WHERE company = ? AND seq {among}"
    rows = reader.sql_among(statement, [reader.company], seqs)
    return [(seq, time, bodies.unpack(body), audit is not None) for seq, time, body, audit in rows]


def json_after(reader: Reader, seq: int, limit: int) -> list[tuple[int, bytes]]:
    """The next hot events in commit order."""
    statement = f"SELECT seq, body FROM events WHERE company = ? AND seq > ? ORDER BY seq LIMIT {limit}"
    return [(seq, bodies.unpack(body)) for seq, body in reader.sql(statement, (reader.company, seq))]


def amounts(usage: Usage | None) -> tuple[int, int, int, int]:
    if usage is None:
        return _NO_USAGE
    if usage.cost_usd is None:
        return usage.tokens, 0, 0, 1
    return usage.tokens, *divmod(int(usage.cost_usd.scaleb(COST_PLACES)), MICRO), 0


def dollars(micros: int, picos: int) -> Decimal:
    whole, fraction = divmod(micros * MICRO + picos, MICRO * MICRO)
    return Decimal(f"{whole}.{fraction:012}".rstrip("0"))


def _event_row(company: int, event: Event, millis: int) -> tuple[Any, ...]:
    usage = event.usage
    return (
        company, event.seq, millis, event.audit, event.type, event.status, event.agent, event.team,
        event.actor.id, event.trigger, usage and usage.model, event.task, event.run, *amounts(usage),
        bodies.pack(encode(event)),
    )  # fmt: skip
