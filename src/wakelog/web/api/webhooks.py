from litestar import delete, get, patch, post
from litestar.params import FromPath, JSONBody

from wakelog.fleet.alerts import delivery, webhooks
from wakelog.model import limits
from wakelog.model.alerts import IssuedWebhook, NewWebhook, Try, Webhook, WebhookChange
from wakelog.model.pages import Page
from wakelog.web.api.parameters import Cursor, Limit
from wakelog.web.visit import Visit


@post("/webhooks")
async def create_webhook(request: Visit, data: JSONBody[NewWebhook]) -> IssuedWebhook:
    """Send each new event that matches a query to an address. The `secret` is shown only here."""
    return await webhooks.create(request.store, request.caller, data, request.site_url)


@get("/webhooks")
async def list_webhooks(
    request: Visit, limit: Limit = limits.PAGE_DEFAULT, cursor: Cursor = None
) -> Page[Webhook]:
    return await request.read(webhooks.list_webhooks, limit, cursor)


@get("/webhooks/{id:str}")
async def get_webhook(request: Visit, id: FromPath[str]) -> Webhook:
    return await request.read(webhooks.get, id)


@patch("/webhooks/{id:str}")
async def change_webhook(request: Visit, id: FromPath[str], data: JSONBody[WebhookChange]) -> Webhook:
    """For its creator. It keeps its secret and its place in the log."""
    return await webhooks.change(request.store, request.caller, id, data)


@delete("/webhooks/{id:str}")
async def delete_webhook(request: Visit, id: FromPath[str]) -> None:
    await request.write(webhooks.delete, id)


@get("/webhooks/{id:str}/tries")
async def list_webhook_tries(
    request: Visit, id: FromPath[str], limit: Limit = limits.PAGE_DEFAULT, cursor: Cursor = None
) -> Page[Try]:
    """Its last 100 requests, the newest first."""
    return await request.read(webhooks.list_tries, id, limit, cursor)


@post("/webhooks/{id:str}/test", status_code=200)
async def test_webhook(request: Visit, id: FromPath[str]) -> Try:
    """Send a `webhook.test` message now, and say how it went."""
    return await delivery.send_test(request.store, request.caller, id)


@post("/webhooks/{id:str}/retry", status_code=200)
async def retry_webhook(request: Visit, id: FromPath[str]) -> Webhook:
    """Try again without waiting for the back-off to end."""
    return await request.write(webhooks.retry, id)


@post("/webhooks/{id:str}/skip", status_code=200)
async def skip_webhook_event(request: Visit, id: FromPath[str]) -> Webhook:
    """Give up on the event that is failing, and go on with the next."""
    return await request.write(webhooks.skip, id)


routes = [
    create_webhook, list_webhooks, get_webhook, change_webhook, delete_webhook, list_webhook_tries,
    test_webhook, retry_webhook, skip_webhook_event,
]  # fmt: skip
