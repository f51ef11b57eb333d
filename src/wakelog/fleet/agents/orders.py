"""A member starts, stops, pauses or resumes an agent. Repeating an order is safe."""

from typing import Any

from sqlalchemy import Row

from wakelog.access import Caller
from wakelog.fleet.agents.holds import set_holds
from wakelog.fleet.agents.roster import get_agent
from wakelog.fleet.agents.staffing import managed_agent
from wakelog.fleet.inbox.delivery import Delivery, deliver
from wakelog.model.agents import AgentRecord
from wakelog.model.problems import Conflict
from wakelog.storage.schema.agents import agents
from wakelog.storage.transaction import Transaction


def start(tx: Transaction, member: Caller, id: str) -> AgentRecord:
    _free(tx, member, managed_agent(tx, member, id), "lifecycle.start")
    deliver(tx, [Delivery(id, "trigger", trigger="initial", sender=member.actor, slot=f"initial {id}")])
    return _outcome(tx, member, id)


def stop(tx: Transaction, member: Caller, id: str) -> AgentRecord:
    managed_agent(tx, member, id)
    set_holds(tx, "member", {id: "stopped"}, member.actor)
    return _outcome(tx, member, id)


def pause(tx: Transaction, member: Caller, id: str) -> AgentRecord:
    agent = managed_agent(tx, member, id)
    if "stopped" in (agent.member_hold, agent.budget_hold):
        raise Conflict(f"{agent.name} is stopped, so there is nothing to pause.")
    set_holds(tx, "member", {id: "paused"}, member.actor)
    return _outcome(tx, member, id)


def unpause(tx: Transaction, member: Caller, id: str) -> AgentRecord:
    agent = managed_agent(tx, member, id)
    if agent.status == "paused" or agent.budget_hold:
        _free(tx, member, agent, "lifecycle.unpause")
    elif agent.status == "stopped":
        raise Conflict(f"{agent.name} is stopped, not paused. Start it instead.")
    return _outcome(tx, member, id)


def _free(tx: Transaction, member: Caller, agent: Row[Any], type: str) -> None:
    if agent.budget_hold:
        raise Conflict(
            f"A budget has {agent.budget_hold} {agent.name}. "
            "Top it up on the Spend page, or wait for its next period."
        )
    tx.update(agents, agents.c.id == agent.id, member_hold=None)
    tx.record(type, member.actor, agent=agent.id)


def _outcome(tx: Transaction, member: Caller, id: str) -> AgentRecord:
    tx.flush()
    return get_agent(tx, member, id)
