"""Counts events by minute, hour, day, month or year of the reader's own zone."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from dateutil.relativedelta import relativedelta


class Unit(NamedTuple):
    name: str
    longest: timedelta
    """The most time that is charted in this unit."""
    start: relativedelta
    step: timedelta | relativedelta
    label: str


_HOUR = relativedelta(minute=0)
_DAY = relativedelta(hour=0, minute=0)
_UNITS = [
    Unit("minute", timedelta(minutes=90), relativedelta(), timedelta(minutes=1), "%H:%M %Z"),
    Unit("hour", timedelta(days=3), _HOUR, timedelta(hours=1), "%b %d, %H:%M %Z"),
    Unit("day", timedelta(days=120), _DAY, relativedelta(days=1), "%Y-%m-%d"),
    Unit("month", timedelta(days=3_000), _DAY + relativedelta(day=1), relativedelta(months=1), "%b %Y"),
    Unit("year", timedelta.max, _DAY + relativedelta(day=1, month=1), relativedelta(years=1), "%Y"),
]


def histogram(times: Sequence[datetime], zone: tzinfo) -> tuple[str, list[tuple[str, int]]]:
    """The unit's name, and each bar's label and count."""
    first, last = min(times), max(times)
    unit = next(unit for unit in _UNITS if last - first <= unit.longest)
    local = first.astimezone(zone).replace(second=0, microsecond=0)
    edge = (local + unit.start).replace(fold=local.fold).astimezone(UTC)
    edges = []
    while edge <= last:
        edges.append(edge)
        # Minutes and hours pass in UTC, so that an hour which the clocks repeat gets two bars.
        by_calendar = isinstance(unit.step, relativedelta)
        edge = (
            edge.astimezone(zone) + unit.step + unit.start if by_calendar else edge + unit.step
        ).astimezone(UTC)
    counts = Counter(bisect_right(edges, time) - 1 for time in times)
    return unit.name, [(f"{edge.astimezone(zone):{unit.label}}", counts[n]) for n, edge in enumerate(edges)]
