"""Arranges a family's events as a tree: tasks hold runs, and runs hold the work that they delegated."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from wakelog.log.sentences import amount, text_in
from wakelog.model.events import Event
from wakelog.web.explorer.sentences import Row
from wakelog.web.timeline.family import OPENINGS, Work

OPEN_STATUSES = ("created", "assigned", "running", "paused")


class ToolCall(NamedTuple):
    name: str
    ms: float | None
    failed: bool


@dataclass(eq=False)
class Branch:
    work: Work
    rows: list[Row] = field(default_factory=list)
    children: list["Branch"] = field(default_factory=list)

    @property
    def events(self) -> list[Event]:
        return [row.event for row in self.rows]

    @property
    def transitions(self) -> list[Event]:
        kind = self.work.kind
        return [event for event in self.events if event.category == kind and event.verb != "usage"]

    @property
    def steps(self) -> list["Row | Branch"]:
        return sorted([*self.rows, *self.children], key=_place)

    @property
    def title(self) -> str | None:
        if self.work.kind == "run":
            return self.stated("name")
        titles = (row.event.task_title for row in self.descent() if self.work.holds(row.event))
        return next(filter(None, titles), None)

    @property
    def worker(self) -> Row | None:
        """The first row that names an agent."""
        return next((row for row in self.rows or self.descent() if row.event.agent), None)

    @property
    def status(self) -> str | None:
        """Endings count before a start of the same moment, which may have been stored later."""
        if not (transitions := self.transitions):
            return None
        last = max(reversed(transitions), key=lambda event: (event.time, event.type not in OPENINGS))
        return "running" if last.verb in ("started", "resumed") else last.status

    @property
    def is_open(self) -> bool:
        return self.status in OPEN_STATUSES

    @property
    def start(self) -> datetime:
        return min(row.event.at for row in self.descent())

    def duration(self, now: datetime) -> timedelta:
        if self.is_open:
            return max(now - self.start, timedelta())
        millis = amount(self.transitions[-1].payload, "duration_ms") if self.transitions else None
        if millis is not None:
            return timedelta(milliseconds=millis)
        return max(row.event.at for row in self.descent()) - self.start

    def stated(self, key: str) -> str | None:
        """The latest text that one of its transitions gave for a payload key."""
        return next(filter(None, (text_in(event.payload, key) for event in reversed(self.transitions))), None)

    def branches(self) -> Iterator["Branch"]:
        yield self
        for child in self.children:
            yield from child.branches()

    def descent(self) -> Iterator[Row]:
        return (row for branch in self.branches() for row in reversed(branch.rows))


def tool_calls(event: Event) -> list[ToolCall]:
    listed = (event.payload or {}).get("tool_calls") if event.category == "run" else None
    return list(filter(None, map(_tool_call, listed))) if isinstance(listed, list) else []


def arrange(root: Work, members: list[Work], rows: list[Row]) -> Branch:
    branches = {work: Branch(work) for work in members}
    for row in rows:
        task, run = Work("task", row.event.task or ""), Work("run", row.event.run or "")
        homes = (task, run) if row.event.category == "task" else (run, task)
        branches[next((home for home in homes if home in branches), root)].rows.append(row)
    events = [row.event for row in rows]
    for work, branch in branches.items():
        own = list(filter(work.holds, events))
        if work != root and own:
            # Senders name the parents, so they may form a ring.
            below = set(branch.branches())
            parents = (branches[parent] for parent in _parents(work, own, events) if parent in branches)
            next((parent for parent in parents if parent not in below), branches[root]).children.append(
                branch
            )
    _prune(branches[root])
    return branches[root]


def _parents(work: Work, own: list[Event], events: list[Event]) -> Iterator[Work]:
    """Where it may belong, the best place first."""
    task = next((event.task for event in own if event.task), None)
    runs = [text_in(event.payload, "parent_run") for event in own]
    for event in reversed(events):
        sent_here = text_in(event.payload, "to") == own[0].agent != event.agent and event.time <= own[0].time
        if event.category == "delegation" and (sent_here or text_in(event.payload, "child_run") == work.id):
            runs.append(event.run)
    task_of = {event.run: event.task for event in events if event.task}
    for run in filter(None, runs):
        if (task_of.get(run) != task) if work.kind == "task" else task in (task_of.get(run), None):
            yield Work("run", run)
    tasks = [text_in(event.payload, "parent_task") for event in own] if work.kind == "task" else [task]
    yield from (Work("task", id) for id in tasks if id)


def _prune(branch: Branch) -> None:
    """A run that only a task's own events name has nothing to show."""
    for child in branch.children:
        _prune(child)
    branch.children = [child for child in branch.children if child.rows or child.children]


def _place(step: Row | Branch) -> tuple[str, int]:
    return min(
        (row.event.time, row.event.seq) for row in ([step] if isinstance(step, Row) else step.descent())
    )


def _tool_call(call: Any) -> ToolCall | None:
    fields = call if isinstance(call, dict) else {"tool": call}
    name = text_in(fields, "tool") or text_in(fields, "name")
    failed = bool(fields.get("failed") or fields.get("error"))
    return ToolCall(name, amount(fields, "ms") or amount(fields, "duration_ms"), failed) if name else None
