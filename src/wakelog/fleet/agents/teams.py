"""Teams of agents. An event keeps the team that its agent had at the time, whatever happens here."""

from typing import Any

from msgspec import UNSET
from sqlalchemy import Row, Select, func, select

from wakelog.access import Caller
from wakelog.access.agents import seen_by, visible_agent
from wakelog.fleet.agents.labels import checked_name, id_and_name
from wakelog.fleet.agents.staffing import in_service, move, require_whole_fleet
from wakelog.model import limits
from wakelog.model.agents import NewTeam, Team, TeamChanges
from wakelog.model.pages import Page
from wakelog.model.problems import BadInput, Conflict, NotFound
from wakelog.storage.paging import page_of
from wakelog.storage.reader import Reader
from wakelog.storage.schema.agents import agents, teams
from wakelog.storage.transaction import Transaction


def list_teams(reader: Reader, caller: Caller, *, limit: int, cursor: str | None = None) -> Page[Team]:
    """By id. A caller who is limited to some agents learns only of theirs."""
    return page_of(reader, _visible(reader, caller), [teams.c.id], _as_team, limit=limit, cursor=cursor)


def names(reader: Reader, caller: Caller) -> dict[str, str]:
    """By id, for a page's menus."""
    return {team.id: team.name for team in list_teams(reader, caller, limit=limits.PAGE_MOST).items}


def get_team(reader: Reader, caller: Caller, id: str) -> Team:
    if (row := reader.first(_visible(reader, caller).where(teams.c.id == id))) is None:
        raise NotFound(f"There is no team {id!r}.")
    return _as_team(row)


def create(tx: Transaction, member: Caller, new: NewTeam) -> Team:
    require_whole_fleet(member, "create a team")
    id, name = id_and_name(new.id, new.name, "team", lambda id: tx.find(teams, id))
    if (known := tx.find(teams, id)) is None or known.merged:
        tx.put(teams, id=id, name=name, merged=False)
        tx.record("team.created", member.actor, team=id, payload={"name": name})
        tx.signal("agents")
    elif known.name != name:
        raise Conflict(f"There is a team {id!r} already, with another name.")
    return get_team(tx, member, id)


def reorganize(tx: Transaction, member: Caller, id: str, changes: TeamChanges) -> Team:
    require_whole_fleet(member, "reorganize a team")
    team = get_team(tx, member, id)
    if both := set(changes.add) & set(changes.remove):
        raise BadInput(f"The agent {min(both)!r} is in both add and remove.")
    joining = [agent for agent in _agents(tx, member, changes.add) if agent.team != id]
    leaving = [agent for agent in _agents(tx, member, changes.remove) if agent.team == id]
    done: dict[str, Any] = {}
    if changes.name is not UNSET and (name := checked_name(changes.name)) != team.name:
        tx.update(teams, teams.c.id == id, name=name)
        done["name"] = name
    for heading, moving, destination in (("added", joining, id), ("removed", leaving, None)):
        for agent in moving:
            move(tx, member.actor, agent, destination)
        if moving:
            done[heading] = [agent.id for agent in moving]
    if done:
        tx.record("team.reorganized", member.actor, team=id, payload=done)
        tx.signal("agents")
    return get_team(tx, member, id)


def merge(tx: Transaction, member: Caller, id: str, into: str) -> Team:
    """Gives the team that remains."""
    require_whole_fleet(member, "merge teams")
    ending, remaining = get_team(tx, member, id), get_team(tx, member, checked_name(into, "into"))
    if ending.id == remaining.id:
        raise BadInput("A team cannot be merged into itself.")
    for agent in tx.all(tx.select(agents, agents.c.team == id, agents.c.retired.is_(None))):
        move(tx, member.actor, agent, remaining.id)
    tx.update(teams, teams.c.id == id, merged=True)
    tx.record("team.merged", member.actor, team=remaining.id, payload={"from": [id], "name": ending.name})
    tx.signal("agents")
    return get_team(tx, member, remaining.id)


def _agents(tx: Transaction, member: Caller, ids: list[str]) -> list[Row[Any]]:
    return [in_service(visible_agent(tx, member, id)) for id in dict.fromkeys(ids)]


def _visible(reader: Reader, caller: Caller) -> Select[Any]:
    caller.require()
    serving = agents.c.company == reader.company, agents.c.retired.is_(None), seen_by(caller)
    sizes = (
        select(agents.c.team, func.count().label("size")).where(*serving).group_by(agents.c.team).subquery()
    )
    rows = reader.select(teams, ~teams.c.merged).add_columns(sizes.c.size)
    return rows.join(sizes, sizes.c.team == teams.c.id, isouter=caller.agents is None)


def _as_team(row: Row[Any]) -> Team:
    return Team(id=row.id, name=row.name, agents=row.size or 0)
