"""Setting up, changing and listing webhooks."""

import base64
import secrets
from typing import Any

import msgspec
from sqlalchemy import Row, func, select

from wakelog.access import Caller
from wakelog.fleet.alerts import addresses, saved
from wakelog.fleet.alerts.progress import HEALTHY
from wakelog.log.rows import last_seq
from wakelog.model.alerts import IssuedWebhook, NewWebhook, Try, Webhook, WebhookChange
from wakelog.model.events import Actor, Event, Subject
from wakelog.model.ids import new_id
from wakelog.model.pages import Page
from wakelog.model.problems import BadInput, Conflict, Forbidden, NotFound
from wakelog.model.times import timestamp
from wakelog.storage.paging import page_of
from wakelog.storage.reader import Reader, check_label
from wakelog.storage.schema.alerts import webhook_tries, webhooks
from wakelog.storage.store import Store
from wakelog.storage.transaction import Transaction

MOST_WEBHOOKS = 100


async def create(store: Store, caller: Caller, new: NewWebhook, site_url: str) -> IssuedWebhook:
    """It gets the events that are stored from now on."""
    caller.require_member("manage", "log")
    await addresses.refuse_private(new.url, store.settings.webhook_allow)
    return await store.write(caller.company, _create, caller, new, site_url)


async def change(store: Store, caller: Caller, id: str, wanted: WebhookChange) -> Webhook:
    """It keeps its secret and its place in the log."""
    caller.require_member("manage", "log")
    if wanted.url is not None:
        await addresses.refuse_private(wanted.url, store.settings.webhook_allow)
    return await store.write(caller.company, _change, caller, id, wanted)


def retry(tx: Transaction, caller: Caller, id: str) -> Webhook:
    visible_row(tx, caller, id)
    tx.update(webhooks, webhooks.c.id == id, webhooks.c.lease.is_(None), due=None)
    tx.signal("webhooks")
    return get(tx, caller, id)


def skip(tx: Transaction, caller: Caller, id: str) -> Webhook:
    """Give up on the event that the receiver will not take."""
    row = visible_row(tx, caller, id)
    if not row.failures:
        raise Conflict("This webhook is not failing, so there is no event to skip.")
    tx.update(webhooks, webhooks.c.id == id, position=row.position + 1, due=None, lease=None, **HEALTHY)
    _record(tx, caller.actor, "skipped", row, seq=row.position + 1)
    return get(tx, caller, id)


def delete(tx: Transaction, caller: Caller, id: str) -> None:
    _delete(tx, caller.actor, visible_row(tx, caller, id))


def end_with_their_creators(tx: Transaction, events: list[Event]) -> None:
    for event in events:
        if event.type == "admin.member_removed" and not event.imported and event.payload:
            for row in tx.all(tx.select(webhooks, webhooks.c.creator == event.payload["member"])):
                _delete(tx, event.actor, row)


def get(reader: Reader, caller: Caller, id: str) -> Webhook:
    return _described(visible_row(reader, caller, id))


def list_webhooks(
    reader: Reader, caller: Caller, limit: int = MOST_WEBHOOKS, cursor: str | None = None
) -> Page[Webhook]:
    caller.require_member("manage")
    rows = reader.select(webhooks, *([] if caller.agents is None else [webhooks.c.creator == caller.id]))
    return page_of(reader, rows, [webhooks.c.created, webhooks.c.id], _described, limit=limit, cursor=cursor)


def list_tries(reader: Reader, caller: Caller, id: str, limit: int, cursor: str | None = None) -> Page[Try]:
    """The newest first."""
    return page_of(
        reader,
        reader.select(webhook_tries, webhook_tries.c.webhook == visible_row(reader, caller, id).id),
        [webhook_tries.c.number],
        lambda row: msgspec.convert(row.outcome, Try),
        limit=limit,
        cursor=cursor,
        descending=True,
    )


def visible_row(reader: Reader, caller: Caller, id: str) -> Row[Any]:
    caller.require_member("manage")
    if (row := reader.find(webhooks, id)) is None or not saved.is_open_to(caller, row.creator):
        raise NotFound(f"There is no webhook {id!r}.")
    return row


def _create(tx: Transaction, caller: Caller, new: NewWebhook, site_url: str) -> IssuedWebhook:
    id = check_label(new.id, "id") if new.id else new_id()
    usual = {"name": addresses.parsed(new.url).host, "format": addresses.usual_format(new.url)}
    terms = {"q": "", "query": None} | usual | _terms(tx, caller, new) | {"creator": caller.id}
    if (row := tx.find(webhooks, id)) is None:
        if tx.scalar(select(func.count()).where(webhooks.c.company == tx.company)) >= MOST_WEBHOOKS:
            raise Conflict(f"A company can have {MOST_WEBHOOKS} webhooks. Delete one first.")
        secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
        tx.insert(webhooks, id=id, secret=secret, created=tx.now, site_url=site_url, position=0, **terms)
        _record(tx, caller.actor, "created", row := visible_row(tx, caller, id))
        tx.flush()
        tx.update(webhooks, webhooks.c.id == id, position=last_seq(tx))
    elif any(getattr(row, name) != value for name, value in terms.items()):
        raise Conflict(f"Another webhook has the id {id!r} already.")
    return IssuedWebhook(**msgspec.structs.asdict(get(tx, caller, id)), secret=row.secret)


def _change(tx: Transaction, caller: Caller, id: str, wanted: WebhookChange) -> Webhook:
    row = visible_row(tx, caller, id)
    if row.creator != caller.id:
        raise Forbidden("A webhook sees what its creator sees, so only they can change it.")
    if changed := {
        name: new for name, new in _terms(tx, caller, wanted).items() if new != getattr(row, name)
    }:
        if row.format == "slack" and changed.get("format") and "url" not in changed:
            raise BadInput("A Slack webhook's address stays hidden, so another format needs a new url too.")
        tx.update(webhooks, webhooks.c.id == id, **changed)
        _record(tx, caller.actor, "changed", visible_row(tx, caller, id), changed=sorted(changed))
    return retry(tx, caller, id)


def _terms(tx: Transaction, caller: Caller, wanted: WebhookChange) -> dict[str, Any]:
    """The columns that it sets."""
    if wanted.q is not None and wanted.query is not None:
        raise BadInput("Give `q` or a saved `query`, not both.")
    terms: dict[str, Any] = {}
    if wanted.query is not None:
        terms |= {"q": saved.get(tx, caller, wanted.query).q, "query": wanted.query}
    if wanted.q is not None:
        terms |= {"q": saved.checked_query(tx, wanted.q), "query": None}
    given = {
        "url": wanted.url,
        "format": wanted.format,
        "name": wanted.name and check_label(wanted.name, "name"),
    }
    return terms | {name: value for name, value in given.items() if value}


def _delete(tx: Transaction, actor: Actor, row: Row[Any]) -> None:
    tx.delete(webhooks, webhooks.c.id == row.id)
    tx.delete(webhook_tries, webhook_tries.c.webhook == row.id)
    _record(tx, actor, "deleted", row)


def _record(tx: Transaction, actor: Actor, verb: str, row: Row[Any], **more: Any) -> None:
    payload = {"name": row.name, "host": addresses.parsed(row.url).host, "format": row.format, "q": row.q}
    tx.record(f"admin.webhook_{verb}", actor, subject=Subject("webhook", row.id), payload=payload | more)
    tx.signal("webhooks")


def _described(row: Row[Any]) -> Webhook:
    return Webhook(
        id=row.id,
        name=row.name,
        url=addresses.shown(row.url, row.format),
        format=row.format,
        q=row.q,
        query=row.query,
        creator=row.creator,
        created=timestamp(row.created),
        position=row.position,
        delivered=row.delivered,
        last_delivered=row.last_delivered and timestamp(row.last_delivered),
        failures=row.failures,
        error=row.error,
        next_try=timestamp(row.due) if row.due and not row.lease else None,
    )
