from litestar import delete, get, post
from litestar.params import FromPath, FromQuery, JSONBody

from wakelog.access import keys
from wakelog.model import limits
from wakelog.model.pages import Page
from wakelog.model.team import IssuedKey, Key, NewKey
from wakelog.web.api.parameters import Cursor, Limit
from wakelog.web.visit import Visit


@post("/keys")
async def create_key(request: Visit, data: JSONBody[NewKey]) -> IssuedKey:
    """Make a key. It is shown this once."""
    return await request.write(keys.create, data)


@get("/keys")
async def list_keys(
    request: Visit,
    agent: FromQuery[str | None] = None,
    limit: Limit = limits.PAGE_DEFAULT,
    cursor: Cursor = None,
) -> Page[Key]:
    """One's own keys and, with `manage`, all others."""
    return await request.read(keys.list_keys, agent, limit, cursor)


@delete("/keys/{id:str}")
async def revoke_key(request: Visit, id: FromPath[str]) -> None:
    await request.write(keys.revoke, id)


routes = [create_key, list_keys, revoke_key]
