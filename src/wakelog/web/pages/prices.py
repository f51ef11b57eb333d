"""The Prices tab of Settings."""

from datetime import timedelta

from litestar import Response, get
from litestar.params import FromQuery

from wakelog.access import Caller
from wakelog.fleet.money import prices, spend
from wakelog.fleet.money.spend import Share
from wakelog.model import limits
from wakelog.storage.reader import Reader
from wakelog.web.explorer.queries import term
from wakelog.web.rendering import render
from wakelog.web.visit import Visit

LOOK_BACK_DAYS = 30
MOST_UNPRICED = 20


@get("/settings/prices")
async def prices_page(request: Visit, cursor: FromQuery[str | None] = None) -> Response[str]:
    request.caller.require_member("manage")
    page = await request.read(prices.list_prices, limit=limits.PAGE_DEFAULT, cursor=cursor)
    unpriced = await request.read(_unpriced)
    return render(
        "spend/prices.html", request.caller, page=page, unpriced=unpriced, days=LOOK_BACK_DAYS, term=term
    )


def _unpriced(reader: Reader, caller: Caller) -> list[Share]:
    """The most used of the models that lately had no price, and that the list still lacks."""
    used = spend.shares(reader, caller, reader.now - timedelta(LOOK_BACK_DAYS), ["model"])["model"]
    lacking = {share.key: share for share in used if share.key and share.unpriced}
    listed = prices.own_rates(reader, set(lacking))
    still = (share for model, share in lacking.items() if model not in listed)
    return sorted(still, key=lambda share: -share.unpriced)[:MOST_UNPRICED]


routes = [prices_page]
