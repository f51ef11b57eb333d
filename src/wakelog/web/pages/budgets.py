"""The list of budgets, and each one's own page."""

from decimal import ROUND_CEILING, Decimal
from typing import Any

from litestar import Response, get
from litestar.params import FromPath, FromQuery

from wakelog.access import Caller
from wakelog.fleet.money import budgets
from wakelog.model import limits
from wakelog.model.budgets import Budget
from wakelog.query.words import fold
from wakelog.storage.paging import page_of_list
from wakelog.storage.reader import Reader
from wakelog.storage.schema.agents import agents, teams
from wakelog.web.budget_rows import budget_rows
from wakelog.web.explorer.queries import term
from wakelog.web.explorer.rows import newest_rows
from wakelog.web.formats import CENT
from wakelog.web.rendering import render, viewer_zone
from wakelog.web.visit import Visit

HEADROOM = Decimal("0.25")


@get("/spend/budgets")
async def budgets_page(
    request: Visit, search: FromQuery[str] = "", cursor: FromQuery[str | None] = None
) -> Response[str]:
    request.caller.require_member("log")
    return render(
        "spend/budgets.html", request.caller, search=search, **await request.read(_listing, search, cursor)
    )


@get("/spend/budgets/{id:str}")
async def budget_page(request: Visit, id: FromPath[str]) -> Response[str]:
    request.caller.require_member("log")
    budget = await request.read(budgets.get, id)
    (row,) = await request.read(budget_rows, [budget])
    q = f"category:budget,admin {term('payload.budget', id)}"
    history = await newest_rows(request, q, limit=20)
    shown: dict[str, Any] = {"row": row, "q": q, "history": history, "suggested": _suggested_top_up(budget)}
    shown["deserted"] = budget.team and await request.read(_has_no_agents, budget.team)
    return render("spend/budget.html", request.caller, zone=viewer_zone(request), **shown)


def _listing(reader: Reader, caller: Caller, search: str, cursor: str | None) -> dict[str, Any]:
    rows = budget_rows(reader, caller, budgets.fullest_first(reader, caller))
    wanted = fold(search.strip())
    found = [row for row in rows if wanted in fold(row.name)] if wanted else rows
    page = page_of_list(found, limit=limits.PAGE_DEFAULT, cursor=cursor)
    return {
        "page": page,
        "total": len(rows),
        "choices": _choices(reader, caller) if caller.can("manage") else {},
    }


def _choices(reader: Reader, caller: Caller) -> dict[str, Any]:
    """What the caller may set a budget for, with ids and names to suggest."""

    def suggestions(table: Any, *conditions: Any) -> Any:
        rows = reader.select(table, *conditions).with_only_columns(table.c.id, table.c.name)
        return reader.all(rows.order_by(table.c.id).limit(limits.PAGE_MOST))

    working = agents.c.retired.is_(None)
    if caller.agents is not None:
        return {"agent": suggestions(agents, working, agents.c.id.in_(caller.agents))}
    return {"company": [], "team": suggestions(teams, ~teams.c.merged), "agent": suggestions(agents, working)}


def _has_no_agents(reader: Reader, caller: Caller, team: str) -> bool:
    return (
        reader.first(reader.select(agents, agents.c.team == team, agents.c.retired.is_(None)).limit(1))
        is None
    )


def _suggested_top_up(budget: Budget) -> Decimal:
    """Enough to lift a hold and go on for a while."""
    over = max(budget.spent_usd - budget.allowance, Decimal(0))
    return (over + budget.limit_usd * HEADROOM).quantize(CENT, ROUND_CEILING)


routes = [budgets_page, budget_page]
