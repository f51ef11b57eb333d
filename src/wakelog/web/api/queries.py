from litestar import delete, get, patch, post
from litestar.params import FromPath, JSONBody

from wakelog.fleet.alerts import saved
from wakelog.model import limits
from wakelog.model.alerts import NewQuery, QueryChange, SavedQuery
from wakelog.model.pages import Page
from wakelog.web.api.parameters import Cursor, Limit
from wakelog.web.visit import Visit


@post("/queries")
async def save_query(request: Visit, data: JSONBody[NewQuery]) -> SavedQuery:
    """Keep a query under a name, as a preset of the Activity page or to feed webhooks."""
    return await request.write(saved.create, data)


@get("/queries")
async def list_queries(
    request: Visit, limit: Limit = limits.PAGE_DEFAULT, cursor: Cursor = None
) -> Page[SavedQuery]:
    return await request.read(saved.list_queries, limit, cursor)


@get("/queries/{id:str}")
async def get_query(request: Visit, id: FromPath[str]) -> SavedQuery:
    return await request.read(saved.get, id)


@patch("/queries/{id:str}")
async def change_query(request: Visit, id: FromPath[str], data: JSONBody[QueryChange]) -> SavedQuery:
    """The webhooks that it feeds follow."""
    return await request.write(saved.change, id, data)


@delete("/queries/{id:str}")
async def delete_query(request: Visit, id: FromPath[str]) -> None:
    await request.write(saved.delete, id)


routes = [save_query, list_queries, get_query, change_query, delete_query]
