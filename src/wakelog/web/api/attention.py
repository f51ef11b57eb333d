from litestar import get, patch
from litestar.params import FromQuery, JSONBody

from wakelog.fleet.attention import listing, thresholds
from wakelog.model import limits
from wakelog.model.attention import Item, Kind, Thresholds, ThresholdsChange
from wakelog.model.pages import Page
from wakelog.web.api.parameters import Cursor, Limit
from wakelog.web.visit import Visit


@get("/attention")
async def list_attention(
    request: Visit,
    kind: FromQuery[Kind | None] = None,
    limit: Limit = limits.PAGE_DEFAULT,
    cursor: Cursor = None,
) -> Page[Item]:
    """What needs a person now, each with its reason and a way to act."""
    return await request.read(listing.list_items, kind, limit, cursor)


@get("/settings/thresholds")
async def get_thresholds(request: Visit) -> Thresholds:
    return await request.read(thresholds.get)


@patch("/settings/thresholds")
async def change_thresholds(request: Visit, data: JSONBody[ThresholdsChange]) -> Thresholds:
    """How long, and how often, before something needs attention."""
    return await request.write(thresholds.change, data)


routes = [list_attention, get_thresholds, change_thresholds]
