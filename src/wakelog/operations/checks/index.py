"""Each segment against its events. Both sides are summed to a fingerprint, so memory stays flat."""

from collections import Counter
from collections.abc import Iterator

from wakelog.model.times import from_millis, to_millis
from wakelog.operations.hot_rows import hot_rows
from wakelog.operations.snapshot import scan
from wakelog.query.terms import event_terms
from wakelog.storage.reader import Reader
from wakelog.storage.schema.log import segments
from wakelog.storage.segments import SEQ_BITS, SPAN_BITS, Place, Segment

_PRIME = 1_000_003
_LONGEST_TERM = 1_000
"""FTS5 cuts very long terms short."""


def faults(reader: Reader) -> Iterator[str]:
    columns = [segments.c[name] for name in Segment._fields]
    listed = {
        Segment._make(row)._replace(earliest=0, latest=0): Segment._make(row)
        for row in reader.all(reader.select(segments).with_only_columns(*columns))
    }
    expected: Counter[Segment] = Counter()
    uncovered = set()
    for part in hot_rows(reader):
        for event in (event for _, event in part if event):
            time = to_millis(event.at)
            key = Segment(reader.company, time >> SPAN_BITS, event.seq >> SEQ_BITS, event.audit is not None)
            expected[key] += _fingerprint(event_terms(event), key.position_of(Place(time, event.seq)))
            if key not in listed or not listed[key].earliest <= time <= listed[key].latest:
                uncovered.add(key)
    for key in sorted(expected.keys() | listed.keys()):
        name = f"The segment {key.table}, from {from_millis(key.start):%Y-%m-%d},"
        if key in uncovered:
            yield f"{name} is not listed for all of its events, so searches pass some over."
        elif _as_indexed(reader, key.table) != expected[key]:
            yield f"{name} does not match its events, so searches miss some or find wrong ones."


def _fingerprint(terms: str, position: int) -> int:
    return sum(hash(term[:_LONGEST_TERM]) for term in terms.split()) * (position % _PRIME + 1)


def _as_indexed(reader: Reader, table: str) -> int:
    if reader.postgres:
        # A row whose `terms` are lost is never found, whatever its `line` holds.
        lines = scan(reader, f"SELECT line, position FROM {table} WHERE length(terms) > 0")
        return sum(_fingerprint(*row) for part in lines for row in part)
    # The view of the terms is a temporary table, in memory.
    reader.sql("PRAGMA query_only=OFF")
    reader.sql(f"CREATE VIRTUAL TABLE temp.{table}_found USING fts5vocab(main, {table}, instance)")
    reader.sql("PRAGMA query_only=ON")
    term = f"substr(term, 1, {_LONGEST_TERM})"
    terms = scan(reader, f"SELECT {term}, sum(doc % {_PRIME} + 1) FROM temp.{table}_found GROUP BY term")
    return sum(hash(term) * weight for part in terms for term, weight in part)
