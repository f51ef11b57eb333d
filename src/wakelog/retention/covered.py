"""The events that a sign-off covers. They are chosen once, and kept by seq until it is finished."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from wakelog.access import Caller
from wakelog.log.scope import scoped, visible_to
from wakelog.log.search import by_seqs
from wakelog.model.events import Event
from wakelog.model.problems import BadInput
from wakelog.model.retention import NewSignoff
from wakelog.query.matcher import matches
from wakelog.query.tree import IS_ARCHIVED, Node, all_of, negate
from wakelog.retention import policy
from wakelog.retention.steps import HOT_EVENTS
from wakelog.storage import index
from wakelog.storage.archive import reading as archive
from wakelog.storage.reader import Reader
from wakelog.storage.schema.retention import signoff_events
from wakelog.storage.transaction import Transaction

MOST_EVENTS = 500_000


class Chosen(NamedTuple):
    """Seqs, in order."""

    ordinary: list[int]
    audit: list[int]


def choose(reader: Reader, caller: Caller, new: NewSignoff) -> Chosen:
    caller.require("log")
    eligible = negate(IS_ARCHIVED) if new.action == "archive" else policy.REMOVABLE
    found = list(
        islice(_matches(reader, all_of([scoped(reader, caller, new.q, new.tz), eligible])), MOST_EVENTS + 1)
    )
    if len(found) > MOST_EVENTS:
        raise BadInput(
            f"q matches more than {MOST_EVENTS:,} events. Split it, with since: and until: for example."
        )
    return Chosen(*(sorted(seq for seq, audit in found if audit == kind) for kind in (False, True)))


def _matches(reader: Reader, query: Node) -> Iterator[tuple[int, bool]]:
    for piece in index.slices(reader, query):
        for (position,) in reader.sql(*piece.matching(reader)):
            yield piece.segment.place(position).seq, piece.segment.audit
    yield from archive.select(reader, query, "seq, audit IS NOT NULL")


def keep(tx: Transaction, id: str, chosen: Chosen) -> None:
    for seqs in chosen:
        for start in range(0, len(seqs), HOT_EVENTS):
            tx.insert(
                signoff_events, signoff=id, first_seq=seqs[start], seqs=seqs[start : start + HOT_EVENTS]
            )


def sample(reader: Reader, caller: Caller, id: str, limit: int) -> list[Event]:
    first = part_after(reader, id, 0)
    second = part_after(reader, id, first[0]) if first else []
    hits = sorted(by_seqs(reader, [*first, *second][:limit]).values(), reverse=True)
    return [hit.event for hit in hits if matches(visible_to(caller), hit.event)]


def part_after(reader: Reader, id: str, first_seq: int) -> list[int]:
    """The next of the parts that an unfinished sign-off's seqs are kept in."""
    later = reader.select(
        signoff_events, signoff_events.c.signoff == id, signoff_events.c.first_seq > first_seq
    )
    part = reader.first(later.order_by(signoff_events.c.first_seq).limit(1))
    return part.seqs if part else []
