"""Searches a company's segments as one index."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol

from wakelog.query.periods import periods
from wakelog.query.terms import query_terms
from wakelog.query.tree import IS_ARCHIVED, IS_AUDIT, IS_RESTRICTED, NOTHING, Node, assume
from wakelog.storage import postgres_index, sqlite_index
from wakelog.storage.reader import Reader
from wakelog.storage.segments import SEQ_BITS, SEQ_MASK, SPAN_BITS, Place, Segment, segments_between
from wakelog.storage.transaction import Transaction


class Engine(Protocol):
    def create(self, tx: Transaction, table: str) -> None: ...
    def add(self, tx: Transaction, table: str, rows: list[tuple[int, str]]) -> None: ...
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


def add(tx: Transaction, entries: Iterable[tuple[int, int, bool, str]]) -> None:
    """Index each (time, seq, is an audit entry, terms)."""
    groups: defaultdict[tuple[int, int, bool], list[tuple[int, str]]] = defaultdict(list)
    for time, seq, audit, terms in entries:
        groups[time >> SPAN_BITS, seq >> SEQ_BITS, audit].append((time << SEQ_BITS | seq & SEQ_MASK, terms))
    for key, rows in groups.items():
        segment = Segment(tx.company, *key, min(rows)[0] >> SEQ_BITS, max(rows)[0] >> SEQ_BITS)
        _cover(tx, segment)
        engine(tx).add(tx, segment.table, rows)


def slices(reader: Reader, query: Node) -> Iterator[Slice]:
    """Where in the hot store to look. Within a period, segments with newer events come first."""
    for start, end, rest in periods(query):
        in_audit = query_terms(assume(rest, {IS_ARCHIVED: False, IS_AUDIT: True}))
        elsewhere = query_terms(assume(rest, {IS_ARCHIVED: False, IS_AUDIT: False, IS_RESTRICTED: False}))
        for segment in segments_between(reader, start, end):
            if (terms := in_audit if segment.audit else elsewhere) != NOTHING:
                yield Slice(segment, terms, start << SEQ_BITS, end << SEQ_BITS)


def newest(reader: Reader, query: Node, limit: int, before: Place | None = None) -> list[Place]:
    found: list[Place] = []
    for segment, terms, low, high in slices(reader, query):
        if before is not None:
            high = min(high, segment.position_of(before))
        if len(found) == limit:
            low = max(low, segment.position_of(found[-1]))
        if max(low, segment.earliest << SEQ_BITS) < min(high, segment.latest + 1 << SEQ_BITS):
            found += map(segment.place, engine(reader).newest(reader, segment.table, terms, low, high, limit))
            found = sorted(found, reverse=True)[:limit]
    return found


def _cover(tx: Transaction, segment: Segment) -> None:
    """Create the segment, or widen the times that it is known to hold."""
    this_one = "WHERE company = ? AND span = ? AND generation = ? AND audit = ?"
    key = segment[:4]
    if known := tx.sql(f"SELECT earliest, latest FROM segments {this_one}", key):
        times = min(known[0][0], segment.earliest), max(known[0][1], segment.latest)
        tx.sql(f"UPDATE segments SET earliest = ?, latest = ? {this_one}", (*times, *key))
    else:
        engine(tx).create(tx, segment.table)
        tx.load("segments", Segment._fields, [segment])
