"""Requests to archive, purge or erase, and an owner's answer. A request does not keep its query."""

import hashlib
from typing import Any

from sqlalchemy import ColumnElement, Row, true

from wakelog.access import Caller
from wakelog.log.views import Views
from wakelog.model.events import Event, Subject
from wakelog.model.ids import new_id
from wakelog.model.pages import Page
from wakelog.model.problems import BadInput, Conflict, Forbidden, NotFound
from wakelog.model.redaction import redact_text
from wakelog.model.retention import NewSignoff, Signoff
from wakelog.model.times import timestamp
from wakelog.retention import covered, policy, private_text
from wakelog.retention.copies import SIGNOFF_REQUESTED
from wakelog.retention.covered import Chosen
from wakelog.storage.paging import page_of
from wakelog.storage.reader import Reader, check_label
from wakelog.storage.schema.retention import signoff_events, signoffs
from wakelog.storage.store import Store
from wakelog.storage.transaction import Transaction


async def request(store: Store, caller: Caller, new: NewSignoff) -> Signoff:
    caller.require_member("manage")
    if not new.reason.strip():
        raise BadInput("reason is empty.")
    if (new.activities or new.messages) and new.action != "erase":
        raise BadInput(f"Activities and messages can be erased, and action is {new.action}.")
    chosen = Chosen([], [])
    if new.q.strip() or new.action == "archive":
        chosen = await store.read(caller.company, covered.choose, caller, new)
    elif not (new.activities or new.messages):
        raise BadInput("q is empty. Give a query that chooses the events.")
    if new.action == "erase":
        new = await store.read(caller.company, private_text.with_those_in_query, caller, new)
    return await store.write(caller.company, _create, caller, new, chosen)


def get(reader: Reader, caller: Caller, id: str) -> Signoff:
    return _described(_visible(reader, caller, id))


def list_signoffs(reader: Reader, caller: Caller, limit: int, cursor: str | None) -> Page[Signoff]:
    """Newest first."""
    rows, order = reader.select(signoffs, _visible_to(caller)), [signoffs.c.requested, signoffs.c.id]
    return page_of(reader, rows, order, _described, limit=limit, cursor=cursor, descending=True)


def approve(tx: Transaction, caller: Caller, id: str) -> None:
    """Approving one that was interrupted goes on with it."""
    caller.require_owner("approve a sign-off")
    signoff = _visible(tx, caller, id)
    if signoff.status not in ("pending", "approved"):
        raise Conflict(f"This sign-off is {signoff.status} already.")
    if signoff.action != "archive":
        policy.refuse_under_hold(tx)
    if signoff.status == "pending":
        _decide(tx, caller, signoff, "approved")


def decline(tx: Transaction, caller: Caller, id: str) -> Signoff:
    """An owner declines it, or whoever asked withdraws it."""
    caller.require_member("manage")
    signoff = _visible(tx, caller, id)
    if caller.role != "owner" and signoff.requested_by != caller.id:
        raise Forbidden("Only an owner, or whoever requested a sign-off, can decline it.")
    if signoff.status != "pending":
        raise Conflict(f"This sign-off is {signoff.status} already.")
    _decide(tx, caller, signoff, "declined")
    tx.delete(signoff_events, signoff_events.c.signoff == id)
    return get(tx, caller, id)


async def sample(store: Store, caller: Caller, id: str, limit: int) -> list[Event]:
    """Some of the events that an unfinished sign-off covers, so that its owner need not search for them."""
    await store.read(caller.company, _visible, caller, id)
    events = await store.read(caller.company, covered.sample, caller, id, limit) if caller.can("log") else []
    if any(event.audit is not None for event in events):
        await store.part(Views).record(caller, "signoff", "")
    return events


def _create(tx: Transaction, caller: Caller, new: NewSignoff, chosen: Chosen) -> Signoff:
    id = check_label(new.id, "id") if new.id else new_id()
    digest = hashlib.sha256(f"{id} {new.q}".encode()).digest() if new.id else None
    reason = redact_text(new.reason)
    asked = {
        "action": new.action,
        "activities": sorted(set(new.activities)),
        "messages": sorted(set(new.messages)),
        "requested_by": caller.id,
    }
    if earlier := tx.find(signoffs, id):
        same = earlier.reason in (reason, None) and earlier.query_digest in (digest, None)
        if not same or any(getattr(earlier, name) != value for name, value in asked.items()):
            raise Conflict(f"The sign-off {id!r} exists already, with other content.")
        return _described(earlier)
    private_text.check_known(tx, caller, new.activities, new.messages)
    counts = {"events": sum(map(len, chosen)), "audit_entries": len(chosen.audit)}
    tx.insert(
        signoffs,
        id=id,
        status="pending",
        reason=reason,
        requested=tx.now,
        query_digest=digest,
        **asked,
        **counts,
    )
    covered.keep(tx, id, chosen)
    created = get(tx, caller, id)
    about = {"signoff": id, "action": new.action, "count": created.count}
    tx.record(SIGNOFF_REQUESTED, caller.actor, subject=Subject("signoff", id), note=reason, payload=about)
    tx.signal("retention")
    return created


def _decide(tx: Transaction, caller: Caller, signoff: Row[Any], status: str) -> None:
    decision = {"status": status, "decided_by": caller.id, "decided": tx.now, "query_digest": None}
    tx.update(signoffs, signoffs.c.id == signoff.id, **decision)
    about = {"signoff": signoff.id, "action": signoff.action, "count": _described(signoff).count}
    tx.record(f"admin.signoff_{status}", caller.actor, subject=Subject("signoff", signoff.id), payload=about)
    tx.signal("retention")


def _visible_to(caller: Caller) -> ColumnElement[bool]:
    policy.require_oversight(caller)
    return true() if caller.agents is None else signoffs.c.requested_by == caller.id


def _visible(reader: Reader, caller: Caller, id: str) -> Row[Any]:
    shown = _visible_to(caller)
    if "\0" in id or (row := reader.first(reader.select(signoffs, signoffs.c.id == id, shown))) is None:
        raise NotFound(f"There is no sign-off {id!r}.")
    return row


def _described(row: Row[Any]) -> Signoff:
    return Signoff(
        id=row.id,
        action=row.action,
        status=row.status,
        reason=row.reason,
        count=row.events + len(row.activities) + len(row.messages),
        audit_entries=row.audit_entries,
        activities=row.activities,
        messages=row.messages,
        requested_by=row.requested_by,
        requested=timestamp(row.requested),
        decided_by=row.decided_by,
        decided=row.decided and timestamp(row.decided),
        finished=row.finished and timestamp(row.finished),
    )
