"""A member or another agent wakes an agent."""

from datetime import datetime, timedelta
from typing import Any

import msgspec
from sqlalchemy import Row, func, select
from xxhash import xxh3_64_intdigest

from wakelog.access import Caller
from wakelog.access.agents import visible_agent
from wakelog.access.caller import no_such_agent
from wakelog.fleet.agents.labels import checked_id
from wakelog.fleet.agents.staffing import in_service
from wakelog.fleet.inbox.delivery import Delivery, deliver
from wakelog.fleet.inbox.leases import as_item
from wakelog.log.checks import read_report
from wakelog.model.events import Report, encode
from wakelog.model.ids import new_id
from wakelog.model.inbox import Item, NewTrigger
from wakelog.model.pages import Page
from wakelog.model.problems import BadInput, Conflict, Forbidden, Throttled, TooLarge
from wakelog.model.redaction import redact_json, redact_text
from wakelog.model.times import timestamp
from wakelog.storage.paging import page_of
from wakelog.storage.reader import Reader
from wakelog.storage.schema.agents import agents, inbox, trigger_ids
from wakelog.storage.transaction import Transaction

MOST_QUEUED = 10_000
MOST_BYTES = 64 * 1024
IDS_ARE_KEPT = timedelta(days=7)


def send_trigger(tx: Transaction, sender: Caller, id: str, new: NewTrigger) -> Item:
    agent = in_service(_addressee(tx, sender, id, new))
    text, detail = checked_content(tx, new.text, new.detail or {})
    if sender.kind == "agent":
        detail["from"] = sender.id
    item = Item(new.id or new_id(), "trigger", new.trigger, text=text, detail=detail, sender=sender.actor)
    first_sent = None if new.id is None else _claim_id(tx, id, item)
    item.created = timestamp(first_sent or tx.now)
    if first_sent:
        return item
    if agent.status == "stopped":
        raise Conflict(f"{agent.name} is stopped, and takes no triggers. Start it first.")
    if count_queued(tx, id) >= MOST_QUEUED:
        raise Throttled(f"{agent.name} has {MOST_QUEUED:,} items waiting in its inbox.", retry_after=60)
    content: dict[str, Any] = {"text": text, "detail": detail, "sender": sender.actor}
    deliver(tx, [Delivery(id, "trigger", new.trigger, id=item.id, **content)])
    return item


def list_triggers(reader: Reader, member: Caller, id: str, *, limit: int, cursor: str | None) -> Page[Item]:
    """Those not yet acknowledged, oldest first. Their text and conversation are for the agent alone."""
    member.require_member("message")
    visible_agent(reader, member, id)
    rows = reader.select(inbox, inbox.c.agent == id, inbox.c.kind == "trigger")
    return page_of(reader, rows, [inbox.c.number], _without_private_parts, limit=limit, cursor=cursor)


def count_queued(reader: Reader, agent: str) -> int:
    queued = select(func.count()).where(inbox.c.company == reader.company, inbox.c.agent == agent)
    return int(reader.scalar(queued))


def checked_content(
    reader: Reader, text: str | None, detail: dict[str, Any]
) -> tuple[str | None, dict[str, Any]]:
    """Without secrets. `detail` must be fit to be the payload of the wake that it causes."""
    try:
        wake = encode(Report(type="lifecycle.wake", payload=detail))
        if len(wake) + len((text or "").encode()) > MOST_BYTES:
            raise TooLarge(f"text and detail hold at most {MOST_BYTES // 1024} KiB together.")
        read_report(wake, reader.now, importing=False)
    except (BadInput, RecursionError):
        raise BadInput("detail is nested too deep to be an event's payload.") from None
    return text and redact_text(text), dict(redact_json(detail))


def _addressee(tx: Transaction, sender: Caller, id: str, new: NewTrigger) -> Row[Any]:
    if sender.kind != "agent":
        sender.require("message")
        return visible_agent(tx, sender, id)
    if new.trigger != "assistant_message":
        raise Forbidden("An agent's key can send only an assistant_message trigger.")
    if (agent := tx.find(agents, id)) is None:
        raise no_such_agent(id)
    return agent


def _claim_id(tx: Transaction, agent: str, item: Item) -> datetime | None:
    """When this very trigger was sent before, if it was."""
    digest = xxh3_64_intdigest(msgspec.json.encode(item, order="deterministic")) >> 1
    same_id = trigger_ids.c.agent == agent, trigger_ids.c.id == checked_id(item.id)
    if (known := tx.first(tx.select(trigger_ids, *same_id))) and known.digest == digest:
        expires: datetime = known.expires
        return expires - IDS_ARE_KEPT
    if known or tx.first(tx.select(inbox, inbox.c.agent == agent, inbox.c.id == item.id)):
        raise Conflict(f"A trigger {item.id!r} has been sent already, with other content.")
    tx.insert(trigger_ids, agent=agent, id=item.id, digest=digest, expires=tx.now + IDS_ARE_KEPT)
    return None


def _without_private_parts(row: Row[Any]) -> Item:
    item = as_item(row, attempts=row.attempts)
    if item.conversation is not None:
        item.detail, item.sender = {}, None
    item.text = item.conversation = None
    return item
