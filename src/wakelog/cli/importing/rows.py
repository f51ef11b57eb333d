"""What the readers hand on. Each carries the line of the file on which it starts."""

from typing import Any, NamedTuple

LONGEST_ROW = 2 * 1024 * 1024
"""In characters: room for the largest event with every character escaped."""

TOO_LONG = "This row is far larger than the 256 KiB that an event may take."


class Row(NamedTuple):
    """The text of a JSON object, or a table's cells by heading."""

    line: int
    content: str | dict[str, Any]


class Ready(NamedTuple):
    """An event with an id, as one line of JSON."""

    line: int
    json: bytes
    abridged: bool = False
    """It comes from a download that leaves some of an event's fields out."""


class Fault(NamedTuple):
    line: int
    detail: str


class Unreadable(ValueError):
    """One row cannot be read. The rest of the file still can."""


def quoted(value: object) -> str:
    """A value for a message: short, and without any secret that it holds."""
    from wakelog.model.redaction import redact_text

    text = redact_text(str(value)[:1000].encode(errors="replace").decode())
    return f"'{text[:57]}...'" if len(text) > 60 else f"'{text}'"
