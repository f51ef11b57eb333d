"""All that needs attention, and the Thresholds tab of Settings."""

from litestar import Response, get

from wakelog.fleet.attention import listing, thresholds
from wakelog.model import limits
from wakelog.model.attention import Thresholds
from wakelog.web.api.parameters import Cursor
from wakelog.web.attention_card import TOPICS
from wakelog.web.rendering import render
from wakelog.web.visit import Visit


@get("/attention")
async def attention_page(request: Visit, cursor: Cursor = None) -> Response[str]:
    page = await request.read(listing.list_items, None, limits.PAGE_DEFAULT, cursor)
    return render("alerts/attention.html", request.caller, page=page, topics=TOPICS)


@get("/settings/thresholds")
async def thresholds_page(request: Visit) -> Response[str]:
    request.caller.require_member("manage")
    chosen = await request.read(thresholds.get)
    return render("alerts/thresholds.html", request.caller, chosen=chosen, usual=Thresholds())


routes = [attention_page, thresholds_page]
