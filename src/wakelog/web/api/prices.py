from litestar import delete, get, post
from litestar.params import FromPath, JSONBody

from wakelog.fleet.money import prices
from wakelog.model import limits
from wakelog.model.pages import Page
from wakelog.model.prices import Price
from wakelog.web.api.parameters import Cursor, Limit
from wakelog.web.visit import Visit


@get("/prices")
async def list_prices(
    request: Visit, limit: Limit = limits.PAGE_DEFAULT, cursor: Cursor = None
) -> Page[Price]:
    """The company's own price list."""
    return await request.read(prices.list_prices, limit=limit, cursor=cursor)


@post("/prices")
async def set_price(request: Visit, data: JSONBody[Price]) -> Price:
    """Add or replace a model's price, for usage that arrives from now on."""
    return await request.write(prices.set_price, data)


@delete("/prices/{model:str}")
async def remove_price(request: Visit, model: FromPath[str]) -> None:
    await request.write(prices.remove_price, model)


routes = [list_prices, set_price, remove_price]
