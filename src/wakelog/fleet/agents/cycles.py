"""An agent's wake cycles, pieced together from its lifecycle events."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from wakelog.access import Caller
from wakelog.log.search import search
from wakelog.model.events import Event
from wakelog.model.times import to_millis
from wakelog.query.tree import OfAgent, Since, all_of, negate
from wakelog.storage.store import Store

MOST_CYCLES = 25

_EVENTS_READ = 200
_RESTS: dict[str, Literal["paused", "stopped"]] = {"pause": "paused", "stop": "stopped"}


@dataclass
class Cycle:
    wake: Event
    end: Event | None = None
    """Its sleep or its error. None while it runs, or if the agent vanished."""
    upkeep: list[str] = field(default_factory=list)
    """The verbs of what else it reported, such as `compactify`."""


@dataclass
class Rest:
    status: Literal["paused", "stopped"]
    began: datetime
    ended: datetime | None = None


@dataclass
class History:
    cycles: list[Cycle]
    """Oldest first."""
    rests: list[Rest]
    earlier: datetime | None
    """The `before` of the next page."""


async def recent_cycles(store: Store, caller: Caller, agent: str, before: datetime | None) -> History:
    # A cycle can end in the very millisecond in which the next one begins.
    bounds = [negate(Since(to_millis(before) + 1))] if before else []
    also = all_of([OfAgent(agent), *bounds])
    page = await search(store, caller, "category:lifecycle", limit=_EVENTS_READ, also=also)
    events = [hit.event for hit in reversed(page.items)]
    cycles = [cycle for cycle in _cycles(events) if before is None or cycle.wake.at < before]
    shown, earlier = cycles[-MOST_CYCLES:], None
    if page.next or len(cycles) > MOST_CYCLES:
        earlier = shown[0].wake.at if shown else events[0].at
    return History(shown, _rests(events), earlier)


def _cycles(events: list[Event]) -> list[Cycle]:
    cycles: list[Cycle] = []
    numbered: dict[int | None, Cycle] = {}
    for event in events:
        if event.verb == "wake":
            cycles.append(cycle := Cycle(event))
            numbered[event.wake_cycle] = numbered[None] = cycle
        elif (own := numbered.get(event.wake_cycle)) and own.end is None:
            if event.verb in ("sleep", "error"):
                own.end = event
            elif event.verb in ("compactify", "memory_index"):
                own.upkeep.append(event.verb)
    return cycles


def _rests(events: list[Event]) -> list[Rest]:
    rests: list[Rest] = []
    for event in events:
        if event.verb in ("start", "unpause", "wake", *_RESTS) and rests and rests[-1].ended is None:
            rests[-1].ended = event.at
        if event.verb in _RESTS:
            rests.append(Rest(_RESTS[event.verb], event.at))
    return rests
