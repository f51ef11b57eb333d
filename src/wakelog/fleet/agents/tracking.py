"""Follows agents through their events: one read and one write a batch, whatever its size."""

from collections.abc import Iterable, Iterator
from operator import attrgetter

from msgspec.structs import astuple

from wakelog.fleet.agents import policy
from wakelog.fleet.agents.state import INACTIVE, STATUS_AFTER, State
from wakelog.log.append import OWN_REPORTER
from wakelog.model.events import Event
from wakelog.model.times import to_millis
from wakelog.storage.transaction import Transaction

LAST_SEEN_PRECISION_MS = 5_000

_FIELDS = State.__struct_fields__
_CHANGING = _FIELDS.index("status")
_READ = f"SELECT {', '.join(_FIELDS)} FROM agents WHERE company = ? AND id {{among}}"
_PAST_TEAMS = "SELECT agent, until, team FROM past_teams WHERE company = ? AND agent {among} ORDER BY until"


class Fleet:
    """Some agents' states, read in order to be changed."""

    def __init__(self, tx: Transaction, ids: Iterable[str | None]) -> None:
        self._tx = tx
        self._before = tx.sql_among(_READ, [tx.company], {id for id in ids if id is not None})
        self.states: dict[str | None, State] = {row[0]: State(*row) for row in self._before}

    def save(self) -> None:
        tx, rows, changes = self._tx, [], []
        for before, state in zip(self._before, self.states.values(), strict=True):
            if (after := astuple(state)) != before:
                rows.append((*after[_CHANGING:], state.id))
                tx.signal("agents", state.id)
            was = before[_CHANGING]
            if state.status != was and (was in INACTIVE or state.status in INACTIVE):
                tx.signal("inbox", state.id)
                changes.append((state.id, was, state.status))
        tx.update_many("agents", _FIELDS[_CHANGING:], ["id"], rows)
        announce(tx, [change for change in changes if not self.states[change[0]].retired])


def announce(tx: Transaction, changes: list[tuple[str, str, str]]) -> None:
    for listen in tx.rules.status_listeners if changes else ():
        listen(tx, changes)


def complete_and_track(tx: Transaction, events: list[Event]) -> Iterator[Event]:
    """Gives events their team, wake cycle and sensitivity, and moves their agents' states on."""
    fleet = Fleet(tx, map(attrgetter("agent"), events))
    if not (states := fleet.states):
        return
    theirs = [(event, state) for event in events if (state := states.get(event.agent))]
    yield from _complete_teams(tx, [pair for pair in theirs if pair[0].team is None])
    now = to_millis(tx.now)
    for event, state in sorted(theirs, key=lambda pair: pair[0].time):
        if event.category == "lifecycle" or event.type == "agent.paused":
            tx.signal("agents", state.id)
            if _follow_lifecycle(event, state):
                yield event
        if _is_its_own(event):
            _note_sign_of_life(event, state, now)
        if state.sensitive and not event.sensitive and policy.flags(tx, state.sensitive, event):
            event.sensitive = True
            yield event
    fleet.save()


def note_contact(tx: Transaction, ids: list[str]) -> None:
    """For agents that have shown themselves in another way than by an event."""
    fleet = Fleet(tx, ids)
    for state in fleet.states.values():
        state.note_contact(to_millis(tx.now))
    fleet.save()


def _complete_teams(tx: Transaction, teamless: list[tuple[Event, State]]) -> Iterator[Event]:
    late = {state.id for event, state in teamless if state.moved and to_millis(event.at) < state.moved}
    past: dict[str, list[tuple[int, str | None]]] = {}
    for agent, until, team in tx.sql_among(_PAST_TEAMS, [tx.company], late):
        past.setdefault(agent, []).append((until, team))
    for event, state in teamless:
        event.team = state.team
        if state.id in past:
            time = to_millis(event.at)
            event.team = next((team for until, team in past[state.id] if time < until), state.team)
        if event.team is not None:
            yield event


def _follow_lifecycle(event: Event, state: State) -> bool:
    """Whether the event was changed. History keeps the cycle numbers that it came with, or none."""
    time, given = to_millis(event.at), event.wake_cycle
    if event.category == "lifecycle" and (given is not None or not event.imported):
        event.wake_cycle = state.count_cycle(event.verb, time, given)
    if event.type in STATUS_AFTER:
        state.note_status(event.type, time, ordered=event.reporter == OWN_REPORTER)
    if event.type == "lifecycle.wake" and not event.imported:
        state.note_wake(time, event.trigger)
    return event.wake_cycle != given


def _is_its_own(event: Event) -> bool:
    actor = event.actor
    if actor.kind == "agent":
        return actor.id == event.agent
    # An orchestrator that names no actor speaks for the agent.
    return event.category in ("lifecycle", "run", "task") and event.reporter == f"service:{actor.id}"


def _note_sign_of_life(event: Event, state: State, now: int) -> None:
    if event.imported:
        state.last_seen = max(to_millis(event.at), state.last_seen or 0)
        return
    if state.reported is None or now - (state.last_seen or 0) >= LAST_SEEN_PRECISION_MS:
        state.note_contact(now)
    if state.idle_wakes and _is_work(event):
        state.idle_wakes = None


def _is_work(event: Event) -> bool:
    """A run that has no task and calls no tool has only looked around."""
    if event.category == "run":
        return bool(event.task or (event.payload or {}).get("tool_calls"))
    return event.category != "lifecycle"
