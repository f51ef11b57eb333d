"""What a leaf is a hash of, and how an entry accounts for removed ones. Both are stored formats."""

from collections.abc import Iterable, Iterator
from typing import Protocol

SALT_BYTES = 16
PURGED = "audit.purged"

_ARCHIVED = b',"archived":'


class Entry(Protocol):
    type: str
    reporter: str
    imported: bool


def accounts_for_removals(entry: Entry) -> bool:
    """Only what this server wrote itself does: anyone may import an `audit.purged`."""
    return entry.type == PURGED and entry.reporter == "wakelog" and not entry.imported


def sealed(json: bytes) -> bytes:
    """An event's JSON without `archived`, the one field that changes. No sender's text follows it."""
    before, _, after = json.rpartition(_ARCHIVED)
    return before + after.removeprefix(b"false").removeprefix(b"true")


def runs(leaves: Iterable[int]) -> list[range]:
    found: list[range] = []
    for leaf in sorted(set(leaves)):
        extends = found and found[-1].stop == leaf
        found.append(range(found.pop().start if extends else leaf, leaf + 1))
    return found


def write_runs(spans: Iterable[range]) -> str:
    """`0-99,105`"""
    return ",".join(f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans)


def read_runs(text: str) -> Iterator[range]:
    for part in text.split(","):
        first, _, last = part.partition("-")
        yield range(int(first), int(last or first) + 1)
