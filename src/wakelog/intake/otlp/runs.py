"""Finds the agent runs in what has arrived of a trace."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from wakelog.intake.otlp.spans import Span

_by_start = attrgetter("start", "end", "id")
_start = attrgetter("start")
_MOST_COMPARED = 200
"""A search among a trace's spans stops here, so that a huge trace cannot hold up the writer."""


@dataclass(eq=False, slots=True)
class Run:
    span: Span
    top: Span
    """The highest of its ancestors that has arrived."""
    parent: "Run | None" = None
    under_tool: bool = False
    killed: bool = False
    models: list[Span] = field(default_factory=list)
    tools: list[Span] = field(default_factory=list)
    handoffs: list[Span] = field(default_factory=list)
    steps: list[Span] = field(default_factory=list)
    children: list["Run"] = field(default_factory=list)
    paused: bool = False

    def family(self) -> Iterator["Run"]:
        """Itself and all that it led to, parents first."""
        waiting = [self]
        while waiting:
            yield (run := waiting.pop())
            waiting += reversed(run.children)

    def all_model_calls(self) -> list[Span]:
        """With those of its nearest delegates."""
        return [model for run in islice(self.family(), _MOST_COMPARED) for model in run.models]

    def ran(self) -> list[Span]:
        """Its tool calls, without those that only stopped to ask."""
        last_turn = max((model.start for model in self.models), default=0)
        return [
            tool
            for tool in self.tools
            if not tool.paused and not (tool.unanswered and not tool.failed and tool.start >= last_turn)
        ]

    def covers(self, span: Span) -> bool:
        return self.span.start <= span.start and span.end <= self.span.end


class Loose(NamedTuple):
    """An agent's work that stands under no run."""

    span: Span
    top: Span


class _Place(NamedTuple):
    top: Span
    run: Run | None = None
    within: str = "other"
    """The role of the nearest ancestor that has one."""
    counted: bool = False
    """An enclosing model call has these tokens already."""


class Shape:
    def __init__(self, spans: Iterable[Span], adopted: dict[str, str] | None = None) -> None:
        """`adopted` gives stand-in parents to spans whose own never came."""
        self.runs: list[Run] = []
        self.loose: list[Loose] = []
        self.orphans: list[Span] = []
        ordered = sorted(spans, key=_by_start)
        known = {span.id for span in ordered}
        self._children: defaultdict[str, list[Span]] = defaultdict(list)
        tops = []
        for span in ordered:
            parent = adopted.get(span.id, span.parent) if adopted else span.parent
            if parent in known:
                self._children[parent].append(span)
                continue
            tops.append(span)
            if not span.entry:
                self.orphans.append(span)
        waiting = [(top, _Place(top)) for top in reversed(tops)]
        while waiting:
            span, place = waiting.pop()
            inside = self._place(span, place)
            waiting += [(child, inside) for child in reversed(self._children.get(span.id, ()))]
        self._link()

    def has_stray_within(self, run: Run) -> bool:
        """Whether a span from the time of the run still lacks its parent."""
        first = bisect_left(self.orphans, run.span.start, key=_start)
        nearest = self.orphans[first : first + _MOST_COMPARED]
        return any(span is not run.top and run.covers(span) for span in nearest)

    def _place(self, span: Span, place: _Place) -> _Place:
        """Files the span, and returns the place of its children."""
        if span.role == "other":
            return place
        top, run, _, counted = place
        if self._starts_run(span, place):
            run = Run(span, top, run, place.within == "tool", paused=span.paused)
            self.runs.append(run)
            return _Place(top, run, "agent")
        if span.role == "model" and counted:
            return place
        if run is None:
            self.loose.append(Loose(span, top))
        else:
            run.paused |= span.paused
            kept = {"model": run.models, "tool": run.tools, "handoff": run.handoffs}
            kept.get(span.role, run.steps).append(span)
        return _Place(top, run, span.role, span.role == "model" and span.tokens is not None)

    def _starts_run(self, span: Span, place: _Place) -> bool:
        if span.role == "agent":
            # Two instrumentations can each report the same run, one inside the other.
            return not (place.run and place.within == "agent" and place.run.span.name == span.name)
        if span.role != "chain":
            return False
        if place.within == "tool":
            return span.id in self._children and not span.name.startswith("Runnable")
        return place.within == "other" and place.top.entry

    def _link(self) -> None:
        """The agent that takes a handoff is a sibling of the one that gave it."""
        latest: dict[tuple[str, str], Run] = {}
        for run in sorted(self.runs, key=lambda run: _by_start(run.span)):
            span = run.span
            if span.handed_by:
                run.parent = latest.get((span.parent, span.handed_by), run.parent)
            latest[span.parent, span.name] = run
            if run.parent:
                run.parent.children.append(run)
            run.models.sort(key=_by_start)
            run.tools.sort(key=_by_start)
            run.paused |= len(run.ran()) < len(run.tools)


def with_stand_ins(spans: list[Span]) -> Shape:
    """The shape of a trace that has gone idle, where a killed run stands in for each one that never ended."""
    shape = Shape(spans)
    adopted: dict[str, str] = {}
    stand_ins: dict[str, Span] = {}
    unfinished = {work.top.id: work.span for work in reversed(shape.loose) if not work.span.recorded_in}
    rooted = sorted((run for run in shape.runs if run.top.entry), key=lambda run: run.span.start)
    for top in shape.orphans:
        last = bisect_right(rooted, top.start, key=lambda run: run.span.start)
        if around := [run for run in rooted[max(0, last - _MOST_COMPARED) : last] if run.covers(top)]:
            # The run did end, and a span between the two was lost.
            adopted[top.id] = around[-1].span.id
        elif work := unfinished.get(top.id):
            name = work.agent or work.service or "unknown_service"
            new = Span(f"{work.id}-killed", "", top.start, top.end, "agent", name, entry=True)
            stand_in = stand_ins.setdefault(name, new)
            stand_in.end = max(stand_in.end, top.end)
            adopted[top.id] = stand_in.id
    shape = Shape([*spans, *stand_ins.values()], adopted)
    for run in shape.runs:
        run.killed = run.span is stand_ins.get(run.span.name)
    return shape
