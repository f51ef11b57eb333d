"""The Alerts tab of Settings, and a webhook's own page."""

from typing import Any

from litestar import Response, get
from litestar.params import FromPath

from wakelog.access import Caller
from wakelog.fleet.alerts import saved, webhooks
from wakelog.fleet.alerts.progress import TRIES_KEPT
from wakelog.storage.reader import Reader
from wakelog.web.naming import member_names
from wakelog.web.rendering import render
from wakelog.web.visit import Visit

SUGGESTED = "category:attention,budget OR type:approval.requested"


@get("/settings/alerts")
async def alerts_page(request: Visit) -> Response[str]:
    return render("alerts/settings.html", request.caller, suggested=SUGGESTED, **await request.read(_all))


@get("/settings/alerts/{id:str}")
async def webhook_page(request: Visit, id: FromPath[str]) -> Response[str]:
    return render("alerts/webhook.html", request.caller, **await request.read(_one, id))


def _all(reader: Reader, caller: Caller) -> dict[str, Any]:
    hooks = webhooks.list_webhooks(reader, caller).items
    queries = saved.list_queries(reader, caller).items if caller.can("log") else []
    names = member_names(reader, [hook.creator for hook in hooks] + [query.creator for query in queries])
    return {"hooks": hooks, "queries": {query.id: query for query in queries}, "names": names}


def _one(reader: Reader, caller: Caller, id: str) -> dict[str, Any]:
    tries = webhooks.list_tries(reader, caller, id, TRIES_KEPT).items
    return _all(reader, caller) | {"hook": webhooks.get(reader, caller, id), "tries": tries}


routes = [alerts_page, webhook_page]
