from collections.abc import Mapping
from typing import Annotated

import msgspec
from litestar import Response, get, post
from litestar.openapi import ResponseSpec
from litestar.params import FromPath, QueryParameter

from wakelog.access import Caller
from wakelog.client.api import USER_AGENT
from wakelog.intake import cloudevents
from wakelog.intake.arrivals import Arrivals, Way
from wakelog.log import search
from wakelog.log.ingest import Ingest
from wakelog.model import limits
from wakelog.model.events import Event, Receipt, encode
from wakelog.model.pages import Page
from wakelog.model.problems import BadInput
from wakelog.storage.store import Store
from wakelog.web.api.parameters import Cursor, Limit, Query, Zone
from wakelog.web.bodies import read_body
from wakelog.web.visit import Visit

_LINES = ("application/x-ndjson", "application/ndjson", "application/jsonl")


@post("/events", status_code=200, own_body=True)
async def report_events(
    request: Visit,
    importing: Annotated[bool, QueryParameter(name="import", description="Store them as history.")] = False,
    batch: Annotated[
        str | None, QueryParameter(max_length=128, description="Names an import in parts.")
    ] = None,
) -> Receipt:
    """Store one event, an array, JSON Lines or CloudEvents. The reply comes once they are on disk."""
    body = await read_body(request.headers, request.receive)
    return await take_events(request.store, request.caller, request.headers, body, importing, batch)


@get("/events", responses={200: ResponseSpec(Page[Event], generate_examples=False)})
async def search_events(
    request: Visit, q: Query = "", tz: Zone = None, limit: Limit = limits.PAGE_DEFAULT, cursor: Cursor = None
) -> Response[bytes]:
    """Search the log, newest first."""
    return events_response(
        await search.search(request.store, request.caller, q, tz=tz, limit=limit, cursor=cursor)
    )


@get("/events/{id:str}", responses={200: ResponseSpec(Event, generate_examples=False)})
async def get_event(request: Visit, id: FromPath[str]) -> Response[bytes]:
    """One event, hot or archived."""
    return Response((await search.get(request.store, request.caller, id)).json, media_type="application/json")


async def take_events(
    store: Store,
    caller: Caller,
    headers: Mapping[str, str],
    body: bytes,
    importing: bool = False,
    batch: str | None = None,
) -> Receipt:
    media_type, ingest = headers.get("content-type", "").lower(), store.part(Ingest)
    way: Way
    if cloudevents.are_in(headers, media_type):
        converted = await cloudevents.convert(headers, media_type, body)
        receipt = await ingest.take(caller, converted.body, lines=True, importing=importing, batch=batch)
        receipt, way = converted.explain(receipt), "cloudevents"
    else:
        lines = media_type.startswith(_LINES)
        receipt = await ingest.take(caller, body, lines=lines, importing=importing, batch=batch)
        way = "import" if importing else "python" if headers.get("user-agent") == USER_AGENT else "http"
    if receipt.accepted:
        await store.part(Arrivals).note(caller.company, way, body)
    if receipt.rejected and not receipt.accepted and not receipt.duplicates:
        first, count = receipt.rejected[0], len(receipt.rejected)
        detail = (
            first.detail if count == 1 else f"All {count} events were rejected. The first: {first.detail}"
        )
        raise BadInput(detail, **msgspec.structs.asdict(receipt))
    return receipt


def events_response(page: Page[search.Hit]) -> Response[bytes]:
    items = b",".join([hit.json for hit in page.items])
    return Response(b'{"items":[%b],"next":%b}' % (items, encode(page.next)), media_type="application/json")


routes = [report_events, search_events, get_event]
