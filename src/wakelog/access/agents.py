"""Which agents exist. What they are doing belongs to `fleet`."""

from typing import Any

from sqlalchemy import Row

from wakelog.access.caller import Caller, no_such_agent
from wakelog.model.events import Event
from wakelog.query.words import fold
from wakelog.storage.reader import Reader
from wakelog.storage.schema.agents import agents
from wakelog.storage.transaction import Transaction


def register(tx: Transaction, id: str, name: str, team: str | None) -> None:
    tx.insert(agents, id=id, name=name, folded_name=fold(name), team=team, created=tx.now)
    tx.signal("agents", id)


def register_unknown(tx: Transaction, events: list[Event]) -> None:
    """Each joins the team of the first event that names it."""
    teams = {event.agent: event.team for event in reversed(events) if event.agent is not None}
    for (known,) in tx.sql_among(
        "SELECT id FROM agents WHERE company = ? AND id {among}", [tx.company], teams
    ):
        del teams[known]
    for id, team in teams.items():
        register(tx, id, id, team)


def visible_agent(reader: Reader, caller: Caller, id: str) -> Row[Any]:
    if not caller.sees(id) or (agent := reader.find(agents, id)) is None:
        raise no_such_agent(id)
    return agent
