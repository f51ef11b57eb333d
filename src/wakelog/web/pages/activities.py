"""The list of activities, an agent's Activities tab, and the page of one activity."""

from typing import Any

from litestar import Response, get
from litestar.params import FromPath, FromQuery

from wakelog.access import Caller
from wakelog.access.agents import visible_agent
from wakelog.fleet.activities import overview, reading
from wakelog.fleet.activities.requests import why_no_refresh
from wakelog.fleet.agents.roster import get_agent
from wakelog.fleet.conversations.directory import get_conversation
from wakelog.model.activities import PrivateActivity
from wakelog.storage.reader import Reader
from wakelog.storage.schema.activities import activities
from wakelog.web.agent_tabs import render_tab
from wakelog.web.naming import agent_names, member_names
from wakelog.web.rendering import render
from wakelog.web.visit import Visit

MOST_PARTS = 100


@get("/activities")
async def activities_page(
    request: Visit, status: FromQuery[str] = "open", cursor: FromQuery[str | None] = None
) -> Response[str]:
    listing = await request.read(_listing, None, status, cursor)
    return render("activities/all.html", request.caller, agent=None, **listing)


@get("/agents/{id:str}/activities")
async def agent_activities_page(
    request: Visit,
    id: FromPath[str],
    status: FromQuery[str | None] = None,
    cursor: FromQuery[str | None] = None,
) -> Response[str]:
    listing = await request.read(_listing, id, status, cursor)
    agent = await request.read(get_agent, id)
    return await render_tab(request, agent, "Activities", "activities/tab.html", **listing)


@get("/activities/{id:str}")
async def activity_page(
    request: Visit, id: FromPath[str], cursor: FromQuery[str | None] = None
) -> Response[str]:
    return render("activities/one.html", request.caller, **await request.read(_activity, id, cursor))


def _listing(
    reader: Reader, caller: Caller, agent: str | None, status: str | None, cursor: str | None
) -> dict[str, Any]:
    caller.require_member("activities")
    counts = overview.counts(reader, caller, agent)
    status = status or ("open" if "running" in counts or "waiting" in counts else "all")
    chosen = {"overdue": True} if status == "overdue" else {} if status == "all" else {"status": status}
    page = reading.list_activities(reader, caller, agent=agent, cursor=cursor, **chosen)
    return {
        "page": page,
        "status": status,
        "counts": counts,
        "names": agent_names(reader, [one.agent for one in page.items]),
    }


def _activity(reader: Reader, caller: Caller, id: str, cursor: str | None) -> dict[str, Any]:
    caller.require_member("activities")
    activity = reading.get_without_history(reader, caller, id)
    agent = visible_agent(reader, caller, activity.agent)
    shown = {"activity": activity, "agent": agent}
    if isinstance(activity, PrivateActivity):
        return shown
    history = reading.list_history(reader, caller, id, limit=100, cursor=cursor)
    return shown | {
        "history": history,
        "people": member_names(reader, [entry.by.id for entry in history.items if entry.by.kind == "human"]),
        "conversation": activity.conversation and get_conversation(reader, caller, activity.conversation),
        "parent": activity.parent and reader.find(activities, activity.parent),
        "parts": reading.list_activities(reader, caller, parent=id, limit=MOST_PARTS),
        "no_refresh": why_no_refresh(caller, agent),
    }


routes = [activities_page, agent_activities_page, activity_page]
