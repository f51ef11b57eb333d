"""Gathers the events of a task or a run, and of the tasks and runs that it handed work to."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Literal, NamedTuple

from wakelog.log import search
from wakelog.log.sentences import text_in
from wakelog.model.events import Event
from wakelog.model.problems import NotFound
from wakelog.model.times import to_millis
from wakelog.query.tree import EVERYTHING, IS_ARCHIVED, Field, Node, Since, all_of, any_of, negate
from wakelog.query.words import fold
from wakelog.storage.archive.catalog import may_reach
from wakelog.web.visit import Visit

MOST_EVENTS = 400
MOST_BRANCHES = 100
MOST_ROUNDS = 12
OPENINGS = ("task.created", "task.started", "run.started")
CLOCK_SKEW = timedelta(hours=1)
LONGEST_LULL = timedelta(days=30)
"""Work that shows this long after the archive ends is taken to have begun after it."""

_MOST_OPENINGS = 50

Kind = Literal["task", "run"]


class Work(NamedTuple):
    kind: Kind
    id: str

    def holds(self, event: Event) -> bool:
        return bool(getattr(event, self.kind) == self.id)

    def is_parent_of(self, event: Event) -> bool:
        return text_in(event.payload, f"parent_{self.kind}") == self.id

    @property
    def query(self) -> Node:
        """Wider than `holds`: a search ignores case, and takes a task's title for its id."""
        return Field(self.kind, fold(self.id))


class Family(NamedTuple):
    root: Work
    members: list[Work]
    events: list[Event]
    """Oldest first."""
    whole: bool
    within: Node
    """Keeps a search out of the archive, unless the work may have begun there."""


async def gather(request: Visit, root: Work) -> Family:
    finder = _Finder(request, negate(IS_ARCHIVED))
    own = await finder.events_of(root)
    earlier = _from_before(own, LONGEST_LULL) if own else EVERYTHING
    if await request.store.read(request.caller.company, may_reach, earlier):
        finder = _Finder(request, EVERYTHING)
        own = await finder.events_of(root)
    if not own:
        raise NotFound(f"There is no {root.kind} {root.id!r}.")
    members, events = await _descend(finder, root, own)
    in_order = sorted(events, key=lambda event: (event.time, event.seq))
    return Family(root, members, in_order, finder.whole, finder.within)


class _Finder:
    def __init__(self, request: Visit, within: Node) -> None:
        self._request, self.within, self.whole = request, within, True

    async def find(self, *conditions: Node, limit: int) -> list[Event]:
        query = all_of([*conditions, self.within])
        page = await search.search(self._request.store, self._request.caller, limit=limit, also=query)
        self.whole &= page.next is None
        return [hit.event for hit in page.items]

    async def events_of(self, work: Work) -> list[Event]:
        """The newest, and how it began."""
        found = await self.find(work.query, limit=MOST_EVENTS)
        for type in () if self.whole else OPENINGS:
            found += await self.find(work.query, Field("type", type), limit=_MOST_OPENINGS)
        return list(filter(work.holds, found))


async def _descend(finder: _Finder, root: Work, own: list[Event]) -> tuple[list[Work], Iterable[Event]]:
    """Follows `parent_task`, `parent_run` and `child_run` down, a level at a time."""
    events = {event.seq: event for event in own}
    recent = _from_before(own, CLOCK_SKEW)
    enclosing = {Work("task", event.task) for event in own if event.task} - {root}
    members: list[Work] = []
    named = [root, *_runs_in(own)]
    for _ in range(MOST_ROUNDS):
        wanted = [work for work in dict.fromkeys(named) if work not in members and work not in enclosing]
        fresh = wanted[: MOST_BRANCHES - len(members)]
        finder.whole &= fresh == wanted
        if not fresh:
            break
        members += fresh
        children = (Field(f"payload.parent_{work.kind}", fold(work.id)) for work in fresh)
        related = any_of([*children, *(work.query for work in fresh)])
        room = max(_MOST_OPENINGS, MOST_EVENTS - len(events))
        found = await finder.find(related, negate(root.query), recent, limit=room)
        handed = [event for event in found if any(work.is_parent_of(event) for work in fresh)]
        found = handed + [event for event in found if any(work.holds(event) for work in fresh)]
        events |= {event.seq: event for event in found}
        named = [*(Work("task", event.task) for event in handed if event.task), *_runs_in(found)]
    else:
        finder.whole = False
    return members, events.values()


def _from_before(events: list[Event], margin: timedelta) -> Node:
    return Since(to_millis(min(event.at for event in events) - margin))


def _runs_in(events: list[Event]) -> list[Work]:
    ids = (id for event in events for id in (event.run, text_in(event.payload, "child_run")))
    return [Work("run", id) for id in ids if id]
