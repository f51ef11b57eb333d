"""The Agents page and its tabs: the list, All activity and Teams."""

from typing import Literal

from litestar import Response, get
from litestar.params import FromPath, FromQuery

from wakelog.fleet.agents import roster, teams
from wakelog.fleet.agents.feed import feed
from wakelog.model import limits
from wakelog.model.agents import FeedRange, Status
from wakelog.web.api.feed import Search
from wakelog.web.explorer.queries import term
from wakelog.web.rendering import render
from wakelog.web.visit import Visit


@get("/agents")
async def agents_page(
    request: Visit,
    search: Search = "",
    team: FromQuery[str | None] = None,
    status: FromQuery[Literal[Status, "retired"] | None] = None,
    cursor: FromQuery[str | None] = None,
) -> Response[str]:
    request.caller.require_member()
    page = await request.read(
        roster.list_agents,
        search=search,
        team=team,
        status=None if status == "retired" else status,
        retired=status == "retired",
        limit=limits.PAGE_DEFAULT,
        cursor=cursor,
    )
    return render(
        "agents/list.html",
        request.caller,
        page=page,
        counts=await request.read(roster.count_by_status),
        teams=await request.read(teams.names),
        filters={"search": search or None, "team": team, "status": status},
        cursor=cursor,
        site_url=request.site_url,
    )


@get("/feed")
async def feed_page(
    request: Visit,
    search: Search = "",
    range: FromQuery[FeedRange] = "7d",
    cursor: FromQuery[str | None] = None,
) -> Response[str]:
    store, caller = request.store, request.caller
    caller.require_member()
    page = await feed(store, caller, search, range, limit=limits.PAGE_DEFAULT, cursor=cursor)
    anything = page if page.items else await feed(store, caller, "", "all", limit=1)
    blank = not anything.items and not anything.next
    filters = {"search": search or None, "range": range}
    return render("agents/feed.html", caller, page=page, blank=blank, filters=filters, cursor=cursor)


@get("/teams")
async def teams_page(request: Visit, cursor: FromQuery[str | None] = None) -> Response[str]:
    request.caller.require_member()
    page = await request.read(teams.list_teams, limit=limits.PAGE_DEFAULT, cursor=cursor)
    return render("agents/teams.html", request.caller, page=page, cursor=cursor)


@get("/teams/{id:str}")
async def team_page(request: Visit, id: FromPath[str]) -> Response[str]:
    request.caller.require_member()
    team = await request.read(teams.get_team, id)
    everyone = await request.read(roster.choices)
    return render(
        "agents/team.html",
        request.caller,
        team=team,
        activity=term("team", id),
        everyone=everyone,
        teams=await request.read(teams.names),
    )


routes = [agents_page, feed_page, teams_page, team_page]
