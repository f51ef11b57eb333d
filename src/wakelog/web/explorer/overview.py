"""What stands above the list: how many events match, when, and how many the category filter hides."""

from datetime import tzinfo
from typing import NamedTuple

from wakelog.log.stats import totals
from wakelog.query.periods import periods
from wakelog.query.tree import IS_ARCHIVED, Node, Since, all_of, negate
from wakelog.storage.reader import Reader
from wakelog.web.explorer.histogram import Histogram, histogram
from wakelog.web.explorer.sentences import Row

QUICK_TO_COUNT = 50_000


class Overview(NamedTuple):
    total: int
    hidden: int
    histogram: Histogram | None


def overview(reader: Reader, query: Node, unfiltered: Node | None, zone: tzinfo, rows: list[Row]) -> Overview:
    drawn = histogram(reader, query, zone, rows[0].event.at) if rows else None
    total = drawn.total if drawn else 0
    return Overview(total, 0 if unfiltered is None else _count(reader, unfiltered) - total, drawn)


def is_quick(reader: Reader, query: Node) -> bool:
    """Counting may visit every event in the query's period. Rollups say at once how many those are."""
    if not (stretches := periods(query)):
        return True
    hour = 3_600_000
    start, end = stretches[-1].start // hour * hour, -(-stretches[0].end // hour) * hour
    return _count(reader, all_of([Since(start), negate(Since(end)), negate(IS_ARCHIVED)])) <= QUICK_TO_COUNT


def _count(reader: Reader, query: Node) -> int:
    return totals(reader, query, amounts=False)[0].count
