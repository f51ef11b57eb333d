"""Which agents and teams exist. What they are doing belongs to `fleet`."""

from typing import Any

from sqlalchemy import ColumnElement, Row, true

from wakelog.access.caller import Caller, no_such_agent
from wakelog.model.events import Event
from wakelog.query.words import fold
from wakelog.storage.reader import Reader
from wakelog.storage.schema.agents import agents, past_teams, teams
from wakelog.storage.transaction import Transaction


def register(tx: Transaction, id: str, name: str, team: str | None) -> None:
    tx.insert(agents, id=id, name=name, folded_name=fold(name), team=team, created=tx.now)
    register_team(tx, team)
    tx.signal("agents", id)


def register_team(tx: Transaction, id: str | None) -> None:
    """A team exists from the moment that an agent joins it."""
    if id is not None:
        new = tx.upsert(teams).values(company=tx.company, id=id, name=id)
        tx.execute(new.on_conflict_do_update(index_elements=["company", "id"], set_={"merged": False}))


def register_unknown(tx: Transaction, events: list[Event]) -> None:
    """Each joins the first team that its events name."""
    unknown = {event.agent for event in events if event.agent is not None}
    known = tx.sql_among("SELECT id FROM agents WHERE company = ? AND id {among}", [tx.company], unknown)
    if not (unknown := unknown - {id for (id,) in known}):
        return
    named_teams = {event.agent: event.team for event in reversed(events) if event.team is not None}
    imported = {event.agent for event in events if event.imported}
    for id in sorted(unknown):
        register(tx, id, id, named_teams.get(id))
        if id in imported:
            # History says for itself which team an event had.
            leave_team(tx, id, None)


def leave_team(tx: Transaction, id: str, team: str | None) -> None:
    """Keeps `team` for the agent's events from before now, which may still be on their way."""
    past = tx.upsert(past_teams).values(company=tx.company, agent=id, until=tx.now, team=team)
    tx.execute(past.on_conflict_do_nothing())
    tx.update(agents, agents.c.id == id, moved=tx.now)


def visible_agent(reader: Reader, caller: Caller, id: str) -> Row[Any]:
    if not caller.sees(id) or (agent := reader.find(agents, id)) is None:
        raise no_such_agent(id)
    return agent


def seen_by(caller: Caller) -> ColumnElement[bool]:
    """The condition on `agents` that leaves those which the caller may know of."""
    return true() if caller.agents is None else agents.c.id.in_(sorted(caller.agents))
