"""The running totals against the rows that they were added from, as a fingerprint for each widest slot."""

from collections import Counter
from collections.abc import Iterator, Sequence

from wakelog.log import rows
from wakelog.log.rollups import DIMENSIONS, GRAINS, HOUR, covered
from wakelog.model.times import from_millis
from wakelog.operations.snapshot import quoted, scan
from wakelog.query.facts import RESTRICTED_CATEGORIES
from wakelog.storage.reader import Reader
from wakelog.storage.schema.log import AMOUNTS

_WIDEST = GRAINS[-1]
_AMOUNTS = ", ".join(AMOUNTS)
_LABELS = ", ".join(quoted(list(DIMENSIONS[:-1])))


def faults(reader: Reader) -> Iterator[str]:
    differences: Counter[int] = Counter()
    own = f"WHERE company = {reader.company}"
    events = f"SELECT time / {HOUR}, {_LABELS}, {_AMOUNTS} FROM events {own}"
    for part in scan(reader, f"{events} AND seq <= {covered(rows.last_seq(reader))}"):
        for hour, *values in part:
            category = values[0].partition(".")[0]
            labels, restricted = [*values[: -len(AMOUNTS)], category], category in RESTRICTED_CATEGORIES
            keys = sum(
                hash((dimension, hours, hour // hours, label or "", restricted))
                for dimension, label in enumerate(labels)
                for hours in GRAINS
            )
            differences[hour // _WIDEST] += keys * _as_one_number([1, *values[-len(AMOUNTS) :]])
    totals = f"SELECT dimension, hours, slot, label, restricted, count, {_AMOUNTS} FROM rollups {own}"
    for part in scan(reader, totals):
        for row in part:
            differences[row[2] * row[1] // _WIDEST] -= hash(tuple(row[:5])) * _as_one_number(row[5:])
    for slot in sorted(slot for slot, difference in differences.items() if difference):
        start = from_millis(slot * _WIDEST * HOUR)
        yield f"The totals of the {_WIDEST // 24} days from {start:%Y-%m-%d} do not match their events."


def _as_one_number(amounts: Sequence[int]) -> int:
    return sum(amount << 64 * place for place, amount in enumerate(amounts) if amount)
