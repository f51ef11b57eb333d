"""Searches a company's segments as one index."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol

from wakelog.model.times import to_millis
from wakelog.query.periods import END_OF_TIME, periods
from wakelog.query.terms import query_terms
from wakelog.query.tree import EVERYTHING, IS_ARCHIVED, IS_AUDIT, IS_RESTRICTED, NOTHING, Node, assume
from wakelog.storage import postgres_index, sqlite_index
from wakelog.storage.reader import Reader
from wakelog.storage.segments import (
    POSITIONS,
    SEQ_BITS,
    SEQ_MASK,
    SPAN_BITS,
    Place,
    Segment,
    segments_between,
)
from wakelog.storage.transaction import Transaction

Entry = tuple[int, int, bool, str]
"""An event's time, its seq, whether it is an audit entry, and its terms."""

_THIS_SEGMENT = "WHERE company = ? AND span = ? AND generation = ? AND audit = ?"
_EMPTY_FOR_MILLIS = 600_000


class Engine(Protocol):
    def create(self, tx: Transaction, table: str) -> None: ...
    def add(self, tx: Transaction, table: str, rows: list[tuple[int, str]]) -> None: ...
    def remove(self, tx: Transaction, table: str, rows: list[tuple[int, str]]) -> None: ...
    def scrub(self, tx: Transaction, table: str, begun: bool) -> bool: ...
    def start_again(self, tx: Transaction, table: str, scrubs: int) -> list[int] | None: ...
    def matching(self, table: str, terms: Node, low: int, high: int) -> tuple[str, list[Any]]: ...
    def newest(
        self, reader: Reader, table: str, terms: Node, low: int, high: int, limit: int
    ) -> list[int]: ...


class Slice(NamedTuple):
    """The positions of one segment that a query may match, and the terms that decide."""

    segment: Segment
    terms: Node
    low: int
    high: int

    def matching(self, reader: Reader) -> tuple[str, list[Any]]:
        """A SELECT of the `position` of each match, and its parameters."""
        return engine(reader).matching(self.segment.table, self.terms, self.low, self.high)


def engine(reader: Reader) -> Engine:
    return postgres_index if reader.postgres else sqlite_index


def add(tx: Transaction, entries: Iterable[Entry]) -> None:
    for segment, rows in _by_segment(tx, entries):
        _cover(tx, segment)
        engine(tx).add(tx, segment.table, rows)


def remove(tx: Transaction, entries: Iterable[Entry]) -> None:
    """The terms must be those that were added."""
    for segment, rows in _by_segment(tx, entries):
        engine(tx).remove(tx, segment.table, rows)
        tx.sql(f"UPDATE segments SET thinned = ? {_THIS_SEGMENT}", (to_millis(tx.now), *segment[:4]))


def thinned(reader: Reader) -> list[Segment]:
    """The segments that `scrub` has work in."""
    columns = ", ".join(Segment._fields)
    statement = f"SELECT {columns} FROM segments WHERE company = ? AND thinned IS NOT NULL"
    return [Segment(*row) for row in reader.sql(statement, [reader.company])]


def scrub(tx: Transaction, segment: Segment, begun: bool) -> list[int] | None:
    """One short step of clearing away what removed events left in a segment.

    None until the last, which gives the seqs of any events that the caller must index again.
    """
    key, now, table = segment[:4], to_millis(tx.now), segment.table
    ((latest, thinned_at, scrubs),) = tx.sql(
        f"SELECT latest, thinned, scrubs FROM segments {_THIS_SEGMENT}", key
    )
    if latest < 0:
        # A PostgreSQL snapshot does not keep a dropped table, so it waits until no reader knows of it.
        if now - thinned_at > _EMPTY_FOR_MILLIS:
            tx.sql(f"DROP TABLE {table}")
            tx.sql(f"DELETE FROM segments {_THIS_SEGMENT}", key)
        return []
    if not begun:
        tx.sql(f"UPDATE segments SET scrubs = scrubs + 1 {_THIS_SEGMENT}", key)
    if not engine(tx).scrub(tx, table, begun):
        return None
    if engine(tx).newest(tx, table, EVERYTHING, 0, POSITIONS, 1):
        tx.sql(f"UPDATE segments SET thinned = NULL {_THIS_SEGMENT}", key)
    else:
        emptied = "earliest = ?, latest = -1, thinned = ?"
        tx.sql(f"UPDATE segments SET {emptied} {_THIS_SEGMENT}", (END_OF_TIME, now, *key))
    if (positions := engine(tx).start_again(tx, table, scrubs)) is not None:
        tx.sql(f"UPDATE segments SET scrubs = 0 {_THIS_SEGMENT}", key)
    return [segment.place(position).seq for position in positions or ()]


def slices(reader: Reader, query: Node) -> Iterator[Slice]:
    """Where in the hot store to look. Within a period, segments with newer events come first."""
    for start, end, rest in periods(query):
        in_audit = query_terms(assume(rest, {IS_ARCHIVED: False, IS_AUDIT: True}))
        elsewhere = query_terms(assume(rest, {IS_ARCHIVED: False, IS_AUDIT: False, IS_RESTRICTED: False}))
        for segment in segments_between(reader, start, end):
            if (terms := in_audit if segment.audit else elsewhere) != NOTHING:
                yield Slice(segment, terms, segment.position_at(start), segment.position_at(end))


def newest(reader: Reader, query: Node, limit: int, before: Place | None = None) -> list[Place]:
    found: list[Place] = []
    for segment, terms, low, high in slices(reader, query):
        if before is not None:
            high = min(high, segment.position_of(before))
        if len(found) == limit:
            low = max(low, segment.position_of(found[-1]))
        first, past = map(segment.position_at, (segment.earliest, segment.latest + 1))
        if max(low, first) < min(high, past):
            found += map(segment.place, engine(reader).newest(reader, segment.table, terms, low, high, limit))
            found = sorted(found, reverse=True)[:limit]
    return found


def _by_segment(tx: Transaction, entries: Iterable[Entry]) -> Iterator[tuple[Segment, list[tuple[int, str]]]]:
    groups: defaultdict[tuple[int, int, bool], list[tuple[int, str]]] = defaultdict(list)
    for time, seq, audit, terms in entries:
        position = (time << SEQ_BITS | seq & SEQ_MASK) % POSITIONS
        groups[time >> SPAN_BITS, seq >> SEQ_BITS, audit].append((position, terms))
    for key, rows in groups.items():
        place = Segment(tx.company, *key).place
        yield Segment(tx.company, *key, place(min(rows)[0]).time, place(max(rows)[0]).time), rows


def _cover(tx: Transaction, segment: Segment) -> None:
    """Create the segment, or widen the times that it is known to hold."""
    key = segment[:4]
    if known := tx.sql(f"SELECT earliest, latest FROM segments {_THIS_SEGMENT}", key):
        times = min(known[0][0], segment.earliest), max(known[0][1], segment.latest)
        tx.sql(f"UPDATE segments SET earliest = ?, latest = ? {_THIS_SEGMENT}", (*times, *key))
    else:
        engine(tx).create(tx, segment.table)
        tx.load("segments", Segment._fields, [segment])
