"""Hiring, changing and retiring agents."""

from typing import Any

from msgspec import UNSET
from msgspec.structs import asdict
from sqlalchemy import Row

from wakelog.access import Caller
from wakelog.access.agents import leave_team, register, register_team, visible_agent
from wakelog.access.keys import issue, revoke_where
from wakelog.fleet.agents import policy
from wakelog.fleet.agents.labels import checked_id, checked_name, id_and_name
from wakelog.fleet.agents.roster import capabilities_of, get_agent
from wakelog.fleet.agents.tracking import announce
from wakelog.model.agents import AgentChanges, AgentRecord, HiredAgent, NewAgent
from wakelog.model.events import Actor
from wakelog.model.problems import Conflict, Forbidden
from wakelog.query.words import fold
from wakelog.storage.schema.access import keys
from wakelog.storage.schema.agents import agents, inbox, schedules
from wakelog.storage.transaction import Transaction


def hire(tx: Transaction, member: Caller, new: NewAgent) -> HiredAgent:
    require_whole_fleet(member, "add an agent")
    id, name = id_and_name(new.id, new.name, "agent", lambda id: tx.find(agents, id))
    team = new.team and checked_id(new.team, "team")
    if (known := tx.find(agents, id)) is None:
        register(tx, id, name, team)
        tx.record("agent.hired", member.actor, agent=id, payload={"name": name})
    elif known.retired:
        raise Conflict(f"The id {id!r} belongs to a retired agent, and stays with its history.")
    elif (known.name, known.team) != (name, team):
        raise Conflict(f"There is an agent {id!r} already, with another name or team.")
    key = issue(tx, member.actor, "agent", id, name)[1] if new.key else UNSET
    tx.flush()
    return HiredAgent(**asdict(get_agent(tx, member, id)), key=key)


def change(tx: Transaction, member: Caller, id: str, changes: AgentChanges) -> AgentRecord:
    agent = managed_agent(tx, member, id)
    if changes.name is not UNSET and (name := checked_name(changes.name)) != agent.name:
        tx.update(agents, agents.c.id == id, name=name, folded_name=fold(name))
        tx.record("agent.renamed", member.actor, agent=id, payload={"from": agent.name, "to": name})
    if changes.team is not UNSET:
        move(tx, member.actor, agent, changes.team and checked_id(changes.team, "team"))
    settings: dict[str, Any] = {}
    if not changes.capabilities.items() <= capabilities_of(agent).items():
        settings["capabilities"] = agent.capabilities | changes.capabilities
    if changes.sensitive is not UNSET:
        queries = policy.checked(changes.sensitive) or None
        if queries != agent.sensitive:
            settings["sensitive"] = queries
    if settings:
        tx.update(agents, agents.c.id == id, **settings)
        tx.record("admin.agent_changed", member.actor, agent=id, payload=settings)
    tx.signal("agents", id)
    if changes.name is not UNSET:
        tx.signal("access")
    # A move can bring the agent under a budget's hold.
    tx.flush()
    return get_agent(tx, member, id)


def move(tx: Transaction, by: Actor, agent: Row[Any], team: str | None) -> None:
    if team != agent.team:
        leave_team(tx, agent.id, agent.team)
        register_team(tx, team)
        tx.update(agents, agents.c.id == agent.id, team=team)
        tx.record("agent.moved", by, agent=agent.id, payload={"from": agent.team, "to": team})
        tx.signal("agents", agent.id)


def retire(tx: Transaction, member: Caller, id: str) -> AgentRecord:
    member.require_member("manage")
    if not (agent := visible_agent(tx, member, id)).retired:
        holds = {"member_hold": "stopped", "budget_hold": None}
        tx.update(agents, agents.c.id == id, retired=tx.now, status="stopped", status_since=tx.now, **holds)
        revoke_where(tx, member.actor, keys.c.kind == "agent", keys.c.holder == id)
        tx.delete(schedules, schedules.c.agent == id)
        tx.delete(inbox, inbox.c.agent == id)
        tx.record("agent.retired", member.actor, agent=id)
        announce(tx, [(id, agent.status, "retired")])
        tx.signal("agents", id)
        tx.signal("access")
    return get_agent(tx, member, id)


def managed_agent(tx: Transaction, member: Caller, id: str) -> Row[Any]:
    member.require_member("manage")
    return in_service(visible_agent(tx, member, id))


def in_service(agent: Row[Any]) -> Row[Any]:
    if agent.retired:
        raise Conflict(f"{agent.name} is retired.")
    return agent


def require_whole_fleet(member: Caller, doing: str) -> None:
    member.require_member("manage")
    if member.agents is not None:
        raise Forbidden(f"Only a member with access to all agents can {doing}.")
