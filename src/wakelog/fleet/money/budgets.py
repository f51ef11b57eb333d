"""Setting, changing, topping up and listing budgets."""

from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, func, select

from wakelog.access import Caller
from wakelog.access.agents import visible_agent
from wakelog.fleet.agents.staffing import require_whole_fleet
from wakelog.fleet.money.amounts import checked_amount
from wakelog.fleet.money.coverage import agent_and_team, enforce, scopes_of
from wakelog.fleet.money.meters import BREACHES, Meter
from wakelog.fleet.money.periods import period_end, period_start
from wakelog.log.checks import plain_cost
from wakelog.log.rows import dollars
from wakelog.model.budgets import Budget, BudgetChange, NewBudget, TopUp
from wakelog.model.ids import new_id
from wakelog.model.pages import Page
from wakelog.model.problems import BadInput, Conflict, NotFound
from wakelog.model.times import MILLISECOND, timestamp, to_millis
from wakelog.storage.paging import page_of
from wakelog.storage.reader import Reader, check_label
from wakelog.storage.schema.money import budgets, charges
from wakelog.storage.transaction import Transaction

MOST_BUDGETS = 5_000


def create(tx: Transaction, caller: Caller, new: NewBudget) -> Budget:
    """It starts with what its period's events have cost so far."""
    caller.require_member("manage")
    meter = Meter(
        scope=_scope(tx, caller, new),
        id=check_label(new.id, "id") if new.id else new_id(),
        limit_usd=checked_amount(new.limit_usd, "limit_usd"),
        period=new.period,
        action=new.action,
        period_end=period_end(new.period, tx.now),
        top_ups={},
    )
    if (known := tx.find(budgets, meter.id)) is not None:
        if (known.scope, _terms(known)) != (meter.scope, _terms(meter)):
            raise Conflict(f"A budget with the id {meter.id!r} exists already, with other terms.")
        return _budget(Meter.of(known, tx.now))
    if tx.scalar(select(func.count()).where(budgets.c.company == tx.company)) >= MOST_BUDGETS:
        raise Conflict(f"A company can have {MOST_BUDGETS:,} budgets. Delete one first.")
    meter.spent_usd = _spent_so_far(tx, meter)
    meter.record(tx, "admin.budget_created", actor=caller.actor)
    return _settle(tx, meter, None)


def change(tx: Transaction, caller: Caller, id: str, wanted: BudgetChange) -> Budget:
    """Another `period` is counted afresh, without the top-ups of the old one."""
    caller.require_member("manage")
    meter = Meter.of(row := _visible_row(tx, caller, id), tx.now)
    if wanted.limit_usd is not None:
        meter.limit_usd = checked_amount(wanted.limit_usd, "limit_usd")
    meter.action = wanted.action or meter.action
    if wanted.period and wanted.period != meter.period:
        meter.period = wanted.period
        meter.start_period(tx.now)
        meter.spent_usd = _spent_so_far(tx, meter)
    if _terms(meter) != _terms(row):
        terms = {"limit_usd": float(meter.limit_usd), "before": _terms(row)}
        meter.record(tx, "admin.budget_changed", actor=caller.actor, payload=terms)
    return _settle(tx, meter, row)


def top_up(tx: Transaction, caller: Caller, id: str, extra: TopUp) -> Budget:
    caller.require_member("manage")
    meter = Meter.of(row := _visible_row(tx, caller, id), tx.now)
    amount = checked_amount(extra.amount_usd, "amount_usd")
    if extra.id in meter.top_ups:
        if Decimal(meter.top_ups[extra.id]) != amount:
            raise Conflict(f"The top-up {extra.id!r} was made already, with another amount.")
        return _budget(meter)
    if extra.id:
        meter.top_ups[extra.id] = str(amount)
    meter.topped_up_usd += amount
    payload = {"amount_usd": float(amount)}
    meter.record(tx, "budget.top_up", actor=caller.actor, note=extra.reason or None, payload=payload)
    return _settle(tx, meter, row)


def delete(tx: Transaction, caller: Caller, id: str) -> None:
    caller.require_member("manage")
    row = _visible_row(tx, caller, id)
    tx.delete(budgets, budgets.c.id == id)
    Meter.of(row, tx.now).record(tx, "admin.budget_deleted", actor=caller.actor)
    # Apart from "budgets", or its own page would fetch what is no longer there.
    tx.signal("budget_removals", agent_and_team(row.scope)[0] or "")
    if row.hold:
        enforce(tx, {row.scope})


def get(reader: Reader, caller: Caller, id: str) -> Budget:
    caller.require("log")
    return _budget(Meter.of(_visible_row(reader, caller, id), reader.now))


def list_budgets(
    reader: Reader,
    caller: Caller,
    *,
    agent: str | None = None,
    team: str | None = None,
    limit: int,
    cursor: str | None = None,
) -> Page[Budget]:
    caller.require("log")
    own = [budgets.c.scope == scope for scope in scopes_of(agent, team)[:-1]]
    return page_of(
        reader,
        _visible(reader, caller, *own),
        [budgets.c.id],
        lambda row: _budget(Meter.of(row, reader.now)),
        limit=limit,
        cursor=cursor,
    )


def fullest_first(reader: Reader, caller: Caller, *conditions: ColumnElement[bool]) -> list[Budget]:
    caller.require("log")
    found = [_budget(Meter.of(row, reader.now)) for row in reader.all(_visible(reader, caller, *conditions))]
    return sorted(found, key=lambda budget: (-budget.share, budget.id))


def near_their_limit(reader: Reader, caller: Caller) -> list[Budget]:
    """Those at 80% or more, the fullest first."""
    return fullest_first(reader, caller, budgets.c.level > 0, budgets.c.period_end > reader.now)


def _scope(tx: Transaction, caller: Caller, new: NewBudget) -> str:
    if new.agent is not None and new.team is not None:
        raise BadInput("Give `agent` or `team`, not both. With neither, the budget is the company's.")
    if new.agent is not None:
        visible_agent(tx, caller, new.agent)
    else:
        require_whole_fleet(caller, "set a budget for a team or the company")
    return scopes_of(new.agent, new.team and check_label(new.team, "team"))[0]


def _settle(tx: Transaction, meter: Meter, before: Row[Any] | None) -> Budget:
    meter.assess(tx)
    meter.save(tx)
    if meter.hold != (before and before.hold):
        enforce(tx, {meter.scope})
    return _budget(meter)


def _spent_so_far(tx: Transaction, meter: Meter) -> Decimal:
    agent, team = agent_and_team(meter.scope)
    sums = select(func.sum(charges.c.cost_micros), func.sum(charges.c.cost_picos)).where(
        charges.c.company == tx.company,
        ~charges.c.imported,
        charges.c.time >= to_millis(period_start(meter.period, tx.now)),
        *(column == label for column, label in ((charges.c.agent, agent), (charges.c.team, team)) if label),
    )
    return dollars(*(int(part or 0) for part in tx.all(sums)[0]))


def _visible(reader: Reader, caller: Caller, *conditions: ColumnElement[bool]) -> Select[Any]:
    """A team's or the company's budget adds up agents that a limited caller may not know of."""
    rows = reader.select(budgets, *conditions)
    if caller.agents is None:
        return rows
    return rows.where(budgets.c.scope.in_([scopes_of(agent, None)[0] for agent in caller.agents]))


def _visible_row(reader: Reader, caller: Caller, id: str) -> Row[Any]:
    row = reader.find(budgets, id)
    if row is None or not caller.sees(agent_and_team(row.scope)[0]):
        raise NotFound(f"There is no budget {id!r}.")
    return row


def _terms(budget: Meter | Row[Any]) -> dict[str, Any]:
    return {"limit_usd": f"{budget.limit_usd:f}", "period": budget.period, "action": budget.action}


def _budget(meter: Meter) -> Budget:
    agent, team = agent_and_team(meter.scope)
    return Budget(
        id=meter.id,
        agent=agent,
        team=team,
        limit_usd=meter.limit_usd,
        period=meter.period,
        action=meter.action,
        period_start=timestamp(period_start(meter.period, meter.period_end - MILLISECOND)),
        period_end=timestamp(meter.period_end),
        topped_up_usd=plain_cost(meter.topped_up_usd),
        spent_usd=plain_cost(meter.spent_usd),
        remaining_usd=plain_cost(max(meter.allowance - meter.spent_usd, Decimal(0))),
        breach=BREACHES[meter.level - 1] if meter.level else None,
        hold=meter.hold,
    )
