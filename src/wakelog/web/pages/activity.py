"""The Activity page, an event's own page, and what the search bar and the live list ask for."""

from datetime import timedelta

from litestar import Response, get
from litestar.params import FromQuery
from litestar.response import Redirect

from wakelog.access import Caller
from wakelog.fleet.alerts import saved
from wakelog.log import search
from wakelog.log.scope import scoped
from wakelog.model.times import MILLISECOND, timestamp
from wakelog.storage import index
from wakelog.storage.reader import Reader
from wakelog.web.explorer.completions import Completion, completions
from wakelog.web.explorer.details import detail
from wakelog.web.explorer.queries import term
from wakelog.web.explorer.view import explore
from wakelog.web.rendering import render, url, viewer_zone
from wakelog.web.visit import Visit

DEFAULT = "category:task,approval,budget since:today"
MOST_ARRIVALS = 99
CONTEXT = timedelta(hours=1)
ROWS_ABOVE = 20
MOST_SKIPPED = 1_000


@get("/activity")
async def activity_page(request: Visit) -> Response[str]:
    presets = {query.name: query.q for query in (await request.read(saved.list_queries)).items}
    view = await explore(request, default=DEFAULT, memory=f"filters_{request.caller.id}", presets=presets)
    return render("activity.html", request.caller, view=view, site_url=request.site_url)


@get("/activity/event")
async def event_page(request: Visit, id: FromQuery[str]) -> Response[str]:
    request.caller.require_member()
    hit = await search.get(request.store, request.caller, id)
    return render("events/detail.html", request.caller, detail=await request.read(detail, hit))


@get("/activity/context")
async def show_in_context(request: Visit, id: FromQuery[str]) -> Redirect:
    """Everything that the agent did around that time, turned to the page that holds the event."""
    store, caller = request.store, request.caller
    caller.require_member()
    event = (await search.get(store, caller, id)).event
    whose = term("agent", event.agent) if event.agent else ""
    minute = event.at.replace(second=0, microsecond=0)
    for until in (minute + CONTEXT, minute + timedelta(minutes=1), event.at + MILLISECOND):
        q = f"{whose} since:{timestamp(minute - CONTEXT)} until:{timestamp(until)}".replace(
            ":00.000Z", "Z"
        ).strip()
        ids = [hit.event.id for hit in (await search.search(store, caller, q, limit=MOST_SKIPPED)).items]
        if id in ids:
            skipped = ids.index(id) - ROWS_ABOVE
            cursor = (await search.search(store, caller, q, limit=skipped)).next if skipped > 0 else None
            return Redirect(url("/activity", q=q, cursor=cursor, open=id))
    return Redirect(url("/activity", q=q, open=id))


@get("/activity/completions")
async def complete_query(request: Visit, before: FromQuery[str] = "") -> list[Completion]:
    return await completions(request, before)


@get("/activity/arrivals")
async def count_arrivals(request: Visit, after: FromQuery[int], q: FromQuery[str] = "") -> dict[str, int]:
    """How many of the newest matches were stored after a position in the log."""
    request.caller.require_member("log")
    count = await request.read(_arrivals, q, viewer_zone(request).key, after)
    return {"count": min(count, MOST_ARRIVALS), "more": count > MOST_ARRIVALS}


def _arrivals(reader: Reader, caller: Caller, q: str, tz: str, after: int) -> int:
    places = index.newest(reader, scoped(reader, caller, q, tz), MOST_ARRIVALS + 1)
    return sum(place.seq > after for place in places)


routes = [activity_page, event_page, show_in_context, complete_query, count_arrivals]
