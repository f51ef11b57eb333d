"""Which agents a budget covers, and the holds that follow from that."""

from collections import defaultdict
from collections.abc import Iterable

from wakelog.fleet.agents.holds import set_holds
from wakelog.model.budgets import BudgetHold
from wakelog.model.events import Event
from wakelog.storage.transaction import Transaction

COMPANY = "company:"

_Holds = dict[str, BudgetHold]
_AGENTS = "SELECT id, team, budget_hold FROM agents WHERE company = ? AND retired IS NULL"
_HOLDING = "SELECT scope, hold FROM budgets WHERE company = ? AND hold IN ('paused', 'stopped')"
_OWNERS = {"agent": "Its budget", "team": "Its team's budget", "company": "The company's budget"}
_STATES = {"paused": "is used up", "stopped": "is overspent by half or more"}


def scopes_of(agent: str | None, team: str | None) -> list[str]:
    """The narrowest first, and the company's last."""
    return [*([f"agent:{agent}"] if agent else ()), *([f"team:{team}"] if team else ()), COMPANY]


def agent_and_team(scope: str) -> tuple[str | None, str | None]:
    kind, _, id = scope.partition(":")
    return id if kind == "agent" else None, id if kind == "team" else None


def enforce(tx: Transaction, scopes: set[str]) -> None:
    """After the holds of these scopes' budgets have changed."""
    if scopes:
        named = {agent_and_team(scope)[0] for scope in scopes}
        _reconcile(tx, _holding(tx), None if None in named else named)


def hold_newcomers(tx: Transaction, events: list[Event]) -> None:
    """An agent is hired, registered or moved with an event that names it, so no other needs a look."""
    # `agent:` sorts first, so this skips the agents' own budgets, which nobody joins or leaves.
    if tx.sql(f"{_HOLDING} AND scope >= ? LIMIT 1", (tx.company, COMPANY)):
        _reconcile(tx, _holding(tx), {event.agent for event in events})


def _holding(tx: Transaction) -> _Holds:
    # Sorted so that, of two on one scope, the stop comes last and stays.
    return dict(sorted(tx.sql(_HOLDING, [tx.company])))


def _reconcile(tx: Transaction, holding: _Holds, ids: Iterable[str | None] | None) -> None:
    if ids is None:
        agents = tx.sql(_AGENTS, [tx.company])
    else:
        agents = tx.sql_among(_AGENTS + " AND id {among}", [tx.company], filter(None, ids))
    by_note: defaultdict[str, dict[str, BudgetHold | None]] = defaultdict(dict)
    for id, team, current in agents:
        held = [scope for scope in scopes_of(id, team) if scope in holding]
        scope = max(held, key=lambda scope: holding[scope] == "stopped", default="")
        if (hold := holding.get(scope)) != current:
            owner = _OWNERS.get(scope.partition(":")[0])
            by_note[f"{owner} {_STATES[hold]}." if hold else "No budget holds it any longer."][id] = hold
    for note, wanted in by_note.items():
        set_holds(tx, "budget", wanted, note=note)
