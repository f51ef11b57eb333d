"""Where the money went."""

import asyncio
from typing import Any, NamedTuple

from litestar import Response, get
from litestar.params import FromQuery

from wakelog.access import Caller
from wakelog.fleet.money import spend
from wakelog.fleet.money.spend import Dear, Split, Work
from wakelog.storage.paging import page_of_list
from wakelog.storage.reader import Reader
from wakelog.web import spending
from wakelog.web.budget_rows import pressing
from wakelog.web.explorer.queries import term
from wakelog.web.naming import agent_names
from wakelog.web.rendering import render, viewer_zone
from wakelog.web.spending import RANGES, Range, Span
from wakelog.web.visit import Visit

DEAREST = 10
LINES_A_PAGE = 100


class Dearest(NamedTuple):
    work: Work
    found: list[Dear]
    names: dict[str, str]


@get("/spend")
async def spend_page(
    request: Visit, range: FromQuery[Range] = "30d", by: FromQuery[Split] = "agent"
) -> Response[str]:
    request.caller.require_member("log")
    span = Span.of(range, request.store.clock(), viewer_zone(request))
    # Apart, because the database runs them at once.
    overview, tasks, runs, budgets = await asyncio.gather(
        request.read(spending.overview, span, by),
        request.read(_dearest, span, "task"),
        request.read(_dearest, span, "run"),
        request.read(pressing),
    )
    shown: dict[str, Any] = {"overview": overview, "dearest": [tasks, runs], "budgets": budgets, "term": term}
    return render(
        "spend/overview.html", request.caller, span=span, ranges=RANGES, chosen=range, by=by, **shown
    )


@get("/spend/all")
async def all_spenders_page(
    request: Visit,
    range: FromQuery[Range] = "30d",
    by: FromQuery[Split] = "agent",
    cursor: FromQuery[str | None] = None,
) -> Response[str]:
    request.caller.require_member("log")
    span = Span.of(range, request.store.clock(), viewer_zone(request))
    lines = await request.read(_lines, span, by)
    page = page_of_list(lines, limit=LINES_A_PAGE, cursor=cursor)
    most = lines[0].share.cost if lines else 0
    return render(
        "spend/all.html", request.caller, span=span, ranges=RANGES, chosen=range, by=by, page=page, most=most
    )


def _dearest(reader: Reader, caller: Caller, span: Span, work: Work) -> Dearest:
    found = spend.dearest(reader, caller, span.since, work, DEAREST)
    return Dearest(work, found, agent_names(reader, (one.agent for one in found if one.agent)))


def _lines(reader: Reader, caller: Caller, span: Span, by: Split) -> list[spending.Line]:
    return spending.lines_of(reader, by, spend.shares(reader, caller, span.since, [by])[by])


routes = [spend_page, all_spenders_page]
