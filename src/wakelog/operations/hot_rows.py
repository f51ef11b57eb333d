"""Reads the hot store from end to end, past any event that is damaged."""

from collections.abc import Iterator
from typing import Any

import msgspec
import zstandard

from wakelog.log import rows
from wakelog.model.events import Event
from wakelog.operations.snapshot import quoted
from wakelog.storage import bodies
from wakelog.storage.reader import Reader
from wakelog.storage.schema.log import events

COLUMNS = [column.name for column in events.columns]

_NEXT = (
    f"SELECT {', '.join(quoted(COLUMNS))} FROM events WHERE company = ? AND seq > ? ORDER BY seq LIMIT 1000"
)


def hot_rows(reader: Reader) -> Iterator[list[tuple[dict[str, Any], Event | None]]]:
    """A page at a time in order of `seq`, each row with its event if that can be read."""
    after = 0
    while page := reader.sql(_NEXT, (reader.company, after)):
        named = [dict(zip(COLUMNS, row, strict=True)) for row in page]
        yield [(row, _decoded(row["body"])) for row in named]
        after = named[-1]["seq"]


def _decoded(body: bytes) -> Event | None:
    try:
        return rows.decode_event(bodies.unpack(body))
    except (zstandard.ZstdError, msgspec.DecodeError, UnicodeError, TypeError, MemoryError):
        return None
