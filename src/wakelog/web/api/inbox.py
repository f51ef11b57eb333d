from typing import Annotated, get_args

from litestar import get, post
from litestar.params import FromPath, JSONBody, QueryParameter

from wakelog.fleet.inbox import leases, polling, triggers
from wakelog.model import limits
from wakelog.model.inbox import Affected, Item, ItemIds, ItemKind, NewTrigger
from wakelog.model.pages import Page
from wakelog.model.problems import BadInput
from wakelog.storage.paging import BAD_CURSOR
from wakelog.web.api.parameters import Cursor, Limit, Wait
from wakelog.web.visit import Visit

_KINDS: tuple[ItemKind, ...] = get_args(ItemKind)
# Items that were taken are leased, so the next page needs no position.
_REST = "rest"


@post("/agents/{id:str}/triggers")
async def send_trigger(request: Visit, id: FromPath[str], data: JSONBody[NewTrigger]) -> Item:
    """Wake an agent. A paused one queues the trigger, and a stopped one refuses it."""
    return await request.write(triggers.send_trigger, id, data)


@get("/agents/{id:str}/triggers")
async def list_triggers(
    request: Visit, id: FromPath[str], limit: Limit = limits.PAGE_DEFAULT, cursor: Cursor = None
) -> Page[Item]:
    """The triggers that an agent has not acknowledged, oldest first and without their text."""
    return await request.read(triggers.list_triggers, id, limit=limit, cursor=cursor)


@get("/inbox")
async def take_items(
    request: Visit,
    wait: Wait = 0,
    kind: Annotated[str | None, QueryParameter(description="Only these kinds, comma-separated.")] = None,
    limit: Limit = limits.PAGE_DEFAULT,
    cursor: Cursor = None,
) -> Page[Item]:
    """Take the agent's oldest items. Each comes back unless it is acknowledged before its lease ends."""
    if cursor not in (None, _REST):
        raise BadInput(BAD_CURSOR)
    kinds = _kinds_named(kind)
    with request.hang_up() as hung_up:
        items = await polling.take(
            request.store, request.caller_now, hung_up, kinds=kinds, limit=limit, wait=0 if cursor else wait
        )
    return Page(items, _REST if len(items) == limit else None)


@post("/inbox/ack", status_code=200)
async def acknowledge_items(request: Visit, data: JSONBody[ItemIds]) -> Affected:
    """Remove items that have been handled."""
    return await request.write(leases.acknowledge, data.ids)


@post("/inbox/extend", status_code=200)
async def extend_leases(request: Visit, data: JSONBody[ItemIds]) -> Affected:
    """Renew the leases of items that are still being handled."""
    return await request.write(leases.extend, data.ids)


@post("/inbox/release", status_code=200)
async def release_items(request: Visit, data: JSONBody[ItemIds]) -> Affected:
    """Give items back unhandled. They keep their place in the queue."""
    return await request.write(leases.release, data.ids)


def _kinds_named(text: str | None) -> list[ItemKind]:
    named = set(_KINDS if text is None else text.split(","))
    if unknown := named.difference(_KINDS):
        raise BadInput(f"kind must be among {', '.join(_KINDS)}, and not {min(unknown)[:64]!r}.")
    return [kind for kind in _KINDS if kind in named]


routes = [send_trigger, list_triggers, take_items, acknowledge_items, extend_leases, release_items]
