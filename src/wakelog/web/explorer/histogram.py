"""The matching events over time, in bars that begin on the viewer's own minutes, hours and days."""

import math
from bisect import bisect_right
from datetime import datetime, timedelta, tzinfo
from itertools import pairwise
from typing import NamedTuple

from wakelog.log.stats import totals
from wakelog.model.stats import Interval
from wakelog.model.times import MILLISECOND, from_millis
from wakelog.query.moments import start_of
from wakelog.query.periods import periods
from wakelog.query.tree import Field, Node, all_of, any_of
from wakelog.storage.reader import Reader
from wakelog.web.charts import Bar, BarChart

MOST_BARS = 90
FEWEST_DAYS = 45
MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
STEPS = [MINUTE * count for count in (1, 2, 5, 10, 15, 30)] + [HOUR * count for count in (1, 2, 3, 6, 12)]
TROUBLE = ("failed", "error", "killed", "denied", "hard_breach", "catastrophic_breach")
TONES = {"Went wrong": "bad", "Other events": "accent"}

_Counts = dict[datetime, int]


class Histogram(NamedTuple):
    total: int
    chart: BarChart
    edges: list[str]
    """Where each bar begins and the last one ends, as `since:` and `until:` take them."""


def histogram(reader: Reader, query: Node, zone: tzinfo, newest: datetime) -> Histogram | None:
    """`newest` is the time of the newest match, which may be a little ahead of the clock."""
    if not (stretches := periods(query)):
        return None
    start, daily = from_millis(stretches[-1].start), None
    end = min(from_millis(stretches[0].end), max(reader.now, newest) + MILLISECOND)
    if not stretches[-1].start:
        daily = _counts(reader, query, "day", zone)
        start = min(daily, default=end)
    step = _step(end - start)
    interval: Interval = "day" if step >= DAY else "hour" if step >= HOUR else "minute"
    edges = _edges(start, end, step, zone)
    counts = daily if daily and interval == "day" else _counts(reader, query, interval, zone)
    trouble = all_of([query, any_of(Field("status", status) for status in TROUBLE)])
    every, wrong = _binned(counts, edges), _binned(_counts(reader, trouble, interval, zone), edges)
    local = [edge.astimezone(zone) for edge in edges]
    bars = [
        Bar(_label(*span, step), dict(zip(TONES, (bad, count - bad), strict=True)), tick=tick)
        for span, count, bad, tick in zip(
            pairwise(local), every, wrong, _ticks(local[:-1], step), strict=True
        )
    ]
    return Histogram(sum(every), BarChart(bars, tones=TONES), [_as_bound(edge) for edge in local])


def _counts(reader: Reader, query: Node, interval: Interval, zone: tzinfo) -> _Counts:
    found = totals(reader, query, interval=interval, zone=zone, amounts=False)
    return {datetime.fromisoformat(total.time): total.count for total in found if total.time}


def _step(span: timedelta) -> timedelta:
    if span > DAY * FEWEST_DAYS:
        return DAY * math.ceil(span / DAY / MOST_BARS)
    return next(step for step in STEPS if span / step <= MOST_BARS)


def _edges(start: datetime, end: datetime, step: timedelta, zone: tzinfo) -> list[datetime]:
    """In UTC, because local times repeat when the clocks go back."""

    def after(edge: datetime) -> datetime:
        if step >= DAY:
            return start_of(edge.astimezone(zone).date() + step, zone).astimezone(edge.tzinfo)
        # Clocks are only ever moved by quarters of an hour.
        stride = MINUTE * math.gcd(step // MINUTE, 15)
        edge += stride
        while _minute_of_day(edge.astimezone(zone)) % (step // MINUTE):
            edge += stride
        return edge

    first = start_of(start.astimezone(zone).date(), zone).astimezone(start.tzinfo)
    while after(first) <= start:
        first = after(first)
    edges = [first, after(first)]
    while edges[-1] < end:
        edges.append(after(edges[-1]))
    return edges


def _binned(counts: _Counts, edges: list[datetime]) -> list[int]:
    bins = [0] * (len(edges) - 1)
    for moment, count in counts.items():
        bins[bisect_right(edges, moment, lo=1, hi=len(bins)) - 1] += count
    return bins


def _minute_of_day(local: datetime) -> int:
    return local.hour * 60 + local.minute


def _day(moment: datetime) -> str:
    return f"{moment:%b} {moment.day}"


def _label(start: datetime, end: datetime, step: timedelta) -> str:
    if step < DAY:
        return f"{_day(start)}, {start:%H:%M} to {end:%H:%M %Z}"
    last = end - DAY
    return f"{_day(start)}, {start.year}" if step == DAY else f"{_day(start)} to {_day(last)}, {last.year}"


def _ticks(starts: list[datetime], step: timedelta) -> list[str]:
    """Only round times get a label."""
    if step >= DAY:
        return [_day(start) if step < DAY * 5 else f"{start:%b %Y}" for start in starts]
    round_minutes = next(
        (size for size in (1, 5, 10, 30, 60, 180, 360) if step * len(starts) <= MINUTE * size * 8), 1440
    )
    minutes = [_minute_of_day(start) for start in starts]
    return [
        "" if minute % round_minutes else f"{start:%H:%M}" if minute else _day(start)
        for start, minute in zip(starts, minutes, strict=True)
    ]


def _as_bound(moment: datetime) -> str:
    return moment.isoformat(timespec="minutes").replace("+00:00", "Z")
