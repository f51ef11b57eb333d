"""A pause or a stop that the agent cannot lift. A member's and a budget's are kept apart."""

from collections.abc import Mapping
from typing import Any

from wakelog.fleet.agents.state import strongest
from wakelog.model.agents import Hold, HoldSource
from wakelog.model.events import Actor
from wakelog.storage.transaction import WAKELOG, Transaction

_HOLDS = (
    "SELECT id, member_hold, budget_hold FROM agents WHERE company = ? AND retired IS NULL AND id {among}"
)
_HELD = """
    SELECT id FROM agents WHERE company = ? AND id {among}
    AND (member_hold IS NOT NULL OR budget_hold IS NOT NULL OR retired IS NOT NULL)
"""
_PLACING = {"paused": "lifecycle.pause", "stopped": "lifecycle.stop"}
_LIFTING = {"paused": "lifecycle.unpause", "stopped": "lifecycle.start"}


def set_holds(
    tx: Transaction, source: HoldSource, wanted: Mapping[str, Hold | None], by: Actor = WAKELOG, **fields: Any
) -> None:
    """Places or lifts one source's holds, and records each change with `fields`, such as a `note`.

    It passes over retired agents and holds that are as wanted already. Statuses follow at the next flush.
    """
    changed = []
    for id, member_hold, budget_hold in tx.sql_among(_HOLDS, [tx.company], wanted):
        old, other = (member_hold, budget_hold) if source == "member" else (budget_hold, member_hold)
        if (new := wanted[id]) == old:
            continue
        changed.append((new, id))
        before, after = strongest(old, other), strongest(new, other)
        if after is None:
            tx.record(_LIFTING[old], by, agent=id, **fields)
        elif after == new or after != before:
            tx.record(_PLACING[after], by, agent=id, **fields)
        tx.signal("agents", id)
    tx.update_many("agents", [f"{source}_hold"], ["id"], changed)


def held_agents(tx: Transaction, ids: set[str]) -> set[str]:
    return {id for (id,) in tx.sql_among(_HELD, [tx.company], ids)}
