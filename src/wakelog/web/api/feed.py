from typing import Annotated

from litestar import get
from litestar.params import FromQuery, QueryParameter
from litestar.response import Stream

from wakelog.fleet.agents.feed import feed, whole_feed
from wakelog.model import limits
from wakelog.model.agents import FeedItem, FeedRange
from wakelog.model.pages import Page
from wakelog.web.api.parameters import Cursor, Limit
from wakelog.web.downloads import attachment, begun, streamed, while_admitted
from wakelog.web.visit import Visit

Search = Annotated[
    str,
    QueryParameter(
        max_length=limits.NAME_LENGTH, description="Part of the agent's name, the verb or the trigger."
    ),
]


@get("/feed")
async def get_feed(
    request: Visit,
    search: Search = "",
    range: FromQuery[FeedRange] = "7d",
    limit: Limit = limits.PAGE_DEFAULT,
    cursor: Cursor = None,
) -> Page[FeedItem]:
    """The lifecycle events of all agents, newest first."""
    return await feed(request.store, request.caller, search, range, limit=limit, cursor=cursor)


@get("/feed/export", media_type="application/json")
async def export_feed(request: Visit, search: Search = "", range: FromQuery[FeedRange] = "7d") -> Stream:
    """Every matching item of the feed, as one JSON array."""
    chunks = await begun(whole_feed(request.store, request.caller, search, range))
    return streamed(while_admitted(request, chunks), "application/json", attachment("assistant-events.json"))


routes = [get_feed, export_feed]
