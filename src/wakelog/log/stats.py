"""Counts, tokens and costs, by one dimension and by time."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from operator import add
from typing import Any, Literal

from wakelog.access import Caller
from wakelog.log.rollups import HOUR
from wakelog.log.rows import dollars
from wakelog.log.scope import scoped
from wakelog.log.tally import DAY, tally
from wakelog.model import limits
from wakelog.model.events import Timestamp
from wakelog.model.pages import Page
from wakelog.model.stats import Dimension, Interval, Total
from wakelog.model.times import from_millis, timestamp
from wakelog.query.moments import start_of, zone_named
from wakelog.query.periods import END_OF_TIME
from wakelog.query.tree import IS_USAGE, Field, Node, all_of, any_of
from wakelog.query.words import fold
from wakelog.storage.paging import page_of_list
from wakelog.storage.reader import Reader

Sort = Literal["time", "count", "cost", "tokens"]

_MINUTE = 60_000
_Group = tuple[tuple[str | None, Timestamp | None], list[int]]
_RANKS: dict[Sort, Callable[[list[int]], Any]] = {
    "time": lambda sums: 0,
    "count": lambda sums: -sums[0],
    "tokens": lambda sums: -sums[1],
    "cost": lambda sums: -sums[2] * 1_000_000 - sums[3],
}


def stats(
    reader: Reader,
    caller: Caller,
    q: str = "",
    *,
    by: Dimension | None = None,
    interval: Interval | None = None,
    tz: str | None = None,
    sort: Sort | None = None,
    limit: int = limits.PAGE_DEFAULT,
    cursor: str | None = None,
) -> Page[Total]:
    caller.require("log")
    query, groups = scoped(reader, caller, q, tz), None
    if by in ("task", "run") and sort in ("cost", "tokens") and not interval and not cursor:
        groups = _dearest(reader, query, by, sort, limit + 1)
    groups = groups or _groups(reader, query, by, interval, zone_named(tz), sort, True)
    page = page_of_list(groups, limit=limit, cursor=cursor)
    return Page(list(map(_total, page.items)), page.next)


def totals(
    reader: Reader,
    query: Node,
    *,
    by: Dimension | None = None,
    interval: Interval | None = None,
    zone: tzinfo = UTC,
    sort: Sort | None = None,
    amounts: bool = True,
) -> list[Total]:
    """All of them, for a query that is scoped already. Without `amounts` only the counts hold."""
    return list(map(_total, _groups(reader, query, by, interval, zone, sort, amounts)))


def _dearest(reader: Reader, query: Node, by: Dimension, sort: Sort, count: int) -> list[_Group] | None:
    """The first groups, if usage alone ranks them. Few events have any, and tasks have no rollups."""
    ranked = _groups(reader, all_of([query, IS_USAGE]), by, None, UTC, sort, True)[:count]
    labels = {label for (label, _), sums in ranked if label is not None and _RANKS[sort](sums)}
    if len(labels) < count:
        return None
    theirs = all_of([query, any_of(Field(by, fold(label)) for label in labels)])
    return [group for group in _groups(reader, theirs, by, None, UTC, sort, True) if group[0][0] in labels]


def _groups(
    reader: Reader,
    query: Node,
    by: Dimension | None,
    interval: Interval | None,
    zone: tzinfo,
    sort: Sort | None,
    amounts: bool,
) -> list[_Group]:
    width = _slot_width(interval, zone)

    @cache
    def start_of_slot(slot: int) -> Timestamp | None:
        return None if interval is None else timestamp(_round_down(from_millis(slot * width), interval, zone))

    groups: dict[tuple[str | None, Timestamp | None], list[int]] = {}
    if by is None and interval is None:
        groups[None, None] = [0] * 5
    for label, slot, *sums in tally(reader, query, by, width, amounts=amounts):
        key = label, start_of_slot(slot)
        groups[key] = list(map(add, groups[key], sums)) if key in groups else sums
    rank = _RANKS[sort or ("time" if interval else "count")]
    return sorted(groups.items(), key=lambda group: (rank(group[1]), group[0][1] or "", group[0][0] or ""))


def _total(group: _Group) -> Total:
    (key, time), (count, tokens, micros, picos, unpriced) = group
    return Total(key, time, count, tokens, dollars(micros, picos), unpriced)


def _slot_width(interval: Interval | None, zone: tzinfo) -> int:
    """The widest slot that never straddles two intervals."""
    if interval is None:
        return END_OF_TIME
    if interval == "minute":
        return _MINUTE
    offsets = _offsets(zone)
    if interval == "day" and not any(offsets):
        return DAY
    return 15 * _MINUTE if any(offset % timedelta(hours=1) for offset in offsets) else HOUR


@cache
def _offsets(zone: tzinfo) -> set[timedelta]:
    seasons = (datetime(year, month, 1, tzinfo=zone) for year in range(2000, 2038) for month in (1, 7))
    return {moment.utcoffset() or timedelta() for moment in seasons}


def _round_down(moment: datetime, interval: Interval, zone: tzinfo) -> datetime:
    local = moment.astimezone(zone)
    if interval == "day":
        return start_of(local.date(), zone)
    return moment - timedelta(minutes=local.minute) if interval == "hour" else moment
