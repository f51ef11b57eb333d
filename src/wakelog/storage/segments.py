"""The search index is cut into segments, so that no search, merge or erasure meets more than one's worth.

A segment holds one company's events from one span of time and one run of `seq`; audit entries, which stay
longer, have their own. Inside it an event's *position* is its time within the span followed by the low bits
of its `seq`: positions sort as results must, and name the event without a lookup.

They must stay below 2^56. Reading backwards, SQLite 3.40's FTS5 loses rows whose ids take nine bytes.
"""

from typing import NamedTuple

from wakelog.storage.reader import Reader

SPAN_BITS = 31
"""A span is 2^31 milliseconds: nearly 25 days."""
SEQ_BITS = 20
SEQ_MASK = (1 << SEQ_BITS) - 1
POSITIONS = 1 << SPAN_BITS + SEQ_BITS


class Place(NamedTuple):
    """An event's place in the order of results."""

    time: int
    seq: int


class Segment(NamedTuple):
    company: int
    span: int
    generation: int
    audit: bool
    earliest: int = 0
    latest: int = 0

    @property
    def table(self) -> str:
        return f"terms_{self.company}_{self.span}_{self.generation}{'_audit' if self.audit else ''}"

    @property
    def first_seq(self) -> int:
        return self.generation << SEQ_BITS

    @property
    def start(self) -> int:
        return self.span << SPAN_BITS

    def position_at(self, time: int) -> int:
        """The lowest position that is not before that time, which may be outside the span."""
        return time - self.start << SEQ_BITS

    def place(self, position: int) -> Place:
        return Place(self.start + (position >> SEQ_BITS), self.first_seq | position & SEQ_MASK)

    def position_of(self, place: Place) -> int:
        """The lowest position here that is not before `place`, which may be in any segment."""
        return self.position_at(place.time) + min(max(place.seq - self.first_seq, 0), SEQ_MASK + 1)


def segments_between(reader: Reader, start: int, end: int) -> list[Segment]:
    """Those that may hold events from `start` up to `end`, the one with the newest event first."""
    rows = reader.sql(
        "SELECT company, span, generation, audit, earliest, latest FROM segments"
        " WHERE company = ? AND latest >= ? AND earliest < ? ORDER BY latest DESC",
        (reader.company, start, end),
    )
    return [Segment(*row) for row in rows]
