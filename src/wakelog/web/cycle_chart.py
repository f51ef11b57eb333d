"""The geometry of an agent's timeline: wake cycles as bars on one axis of time, and each one's length."""

from datetime import datetime, timedelta
from typing import NamedTuple

from wakelog.fleet.agents.cycles import Cycle, History
from wakelog.model.times import MILLISECOND, timestamp

LEAST_WIDTH = 0.35
TICKS = (0, 25, 50, 75, 100)


class Span(NamedTuple):
    """In percent of the axis."""

    left: float
    width: float


class CycleBar(NamedTuple):
    cycle: Cycle
    outcome: str
    length: timedelta | None
    span: Span
    share: float
    """Its length, in percent of the longest."""
    query: str
    """Finds what the agent did during it."""


class CycleChart:
    def __init__(self, history: History, until: datetime, *, awake: bool) -> None:
        """`history` must hold a cycle. `awake` says that the last is still going on."""
        cycles = history.cycles
        ends = [cycle.end.at if cycle.end else None for cycle in cycles]
        self.start = cycles[0].wake.at
        self.end = max(until, cycles[-1].wake.at + MILLISECOND, *filter(None, ends))
        if awake and ends[-1] is None:
            ends[-1] = self.end
        lengths = [end - cycle.wake.at if end else None for cycle, end in zip(cycles, ends, strict=True)]
        self._longest = max([MILLISECOND, *filter(None, lengths)])
        self.bars = [self._bar(*pair) for pair in zip(cycles, ends, strict=True)]
        self.rests = [
            (rest, self._span(max(rest.began, self.start), rest.ended or self.end))
            for rest in history.rests
            if (rest.ended or self.end) > self.start and rest.began < self.end
        ]

    @property
    def ticks(self) -> list[datetime]:
        return [self.start + (self.end - self.start) * percent / 100 for percent in TICKS]

    @property
    def tick_style(self) -> str:
        length = self.end - self.start
        return (
            "datetime"
            if length > timedelta(hours=12)
            else "time"
            if length > timedelta(minutes=10)
            else "seconds"
        )

    def _bar(self, cycle: Cycle, end: datetime | None) -> CycleBar:
        began = cycle.wake.at
        outcome = "running" if end else "unfinished"
        query = f"since:{cycle.wake.time}"
        if cycle.end:
            outcome = "error" if cycle.end.verb == "error" else "done"
            query += f" until:{timestamp(cycle.end.at + MILLISECOND)}"
        length = None if end is None else end - began
        share = 0 if length is None else max(1, round(100 * length / self._longest, 1))
        return CycleBar(cycle, outcome, length, self._span(began, end or began), share, query)

    def _span(self, began: datetime, ended: datetime) -> Span:
        whole = self.end - self.start
        width = max(LEAST_WIDTH, 100 * (ended - began) / whole)
        return Span(round(min(100 * (began - self.start) / whole, 100 - width), 2), round(width, 2))
