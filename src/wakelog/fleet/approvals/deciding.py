"""Request, answer and expiry. Each is an audit entry."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import Row
from xxhash import xxh3_64_intdigest

from wakelog.access import Caller
from wakelog.fleet.activities.approvals import resume_after_approval, wait_for_approval
from wakelog.fleet.approvals.reading import IS_PENDING, count, described, get, visible_row
from wakelog.fleet.inbox.delivery import Delivery, deliver
from wakelog.fleet.money.amounts import checked_amount
from wakelog.log.append import OWN_REPORTER
from wakelog.model.approvals import Approval, ApprovalAnswer, ApprovalRequest, ApprovalStatus
from wakelog.model.events import Actor, Event, encode
from wakelog.model.ids import new_id
from wakelog.model.problems import BadInput, Conflict
from wakelog.model.times import timestamp
from wakelog.storage.reader import check_label
from wakelog.storage.schema.approvals import approvals
from wakelog.storage.transaction import WAKELOG, Transaction

MOST_PENDING = 1_000


def ask(tx: Transaction, caller: Caller, request: ApprovalRequest) -> Approval:
    caller.require_agent()
    id = check_label(request.id, "id") if request.id else new_id()
    if not request.title.strip():
        raise BadInput("title is empty.")
    if request.amount_usd is not None:
        request.amount_usd = checked_amount(request.amount_usd, "amount_usd", free=True)
    digest = xxh3_64_intdigest(encode((caller.id, request))) >> 1
    if (known := tx.find(approvals, id)) is not None:
        if known.sent_digest != digest:
            raise Conflict(f"A request with the id {id!r} exists already, with other content.")
        return get(tx, caller, id)
    if count(tx, caller, IS_PENDING) >= MOST_PENDING:
        raise Conflict(f"This agent has {MOST_PENDING:,} requests pending. Wait for some to be answered.")
    expires = tx.now + timedelta(seconds=request.expires_in)
    payload: dict[str, Any] = {"approval": id, "title": request.title, "expires_at": timestamp(expires)}
    if request.amount_usd is not None:
        payload["amount_usd"] = float(request.amount_usd)
    if request.activity:
        payload["activity"] = check_label(request.activity, "activity")
    if isinstance(request.detail, dict):
        payload["detail"] = request.detail
    work = {"task": request.task, "task_title": request.task_title, "run": request.run}
    tx.record(
        "approval.requested",
        caller.actor,
        agent=caller.id,
        note=request.detail or None if isinstance(request.detail, str) else None,
        payload=payload,
        **work,
    )
    tx.insert(
        approvals,
        request_seq=_flushed(tx, "approval.requested").seq,
        id=id,
        agent=caller.id,
        activity=request.activity,
        status="pending",
        sent_digest=digest,
        requested=tx.now,
        expires=expires,
        due=expires,
    )
    if request.activity:
        wait_for_approval(tx, caller, request.activity, id, expires)
    tx.signal("approvals", caller.id)
    return get(tx, caller, id)


def answer(tx: Transaction, caller: Caller, id: str, given: ApprovalAnswer) -> Approval:
    caller.require_member("approve")
    row = visible_row(tx, caller, id)
    if row.status in ("approved", "denied"):
        raise Conflict(f"This request was {row.status} already. The first answer stands.")
    if row.status == "expired" or row.expires <= tx.now:
        raise Conflict("This request has expired. The agent must ask again.")
    (approval,) = described(tx, [row])
    reason = (given.reason or "").strip() or None
    tx.record("approval.answered", caller.actor, status=given.answer, note=reason, **_about(approval))
    seq = _flushed(tx, "approval.answered").seq
    return _close(tx, row, given.answer, caller.actor, answer_seq=seq, answered=tx.now, answered_by=caller.id)


def expire(tx: Transaction, rows: Sequence[Row[Any]]) -> None:
    for row, approval in zip(rows, described(tx, rows), strict=True):
        tx.record("approval.expired", **_about(approval))
        _close(tx, row, "expired", WAKELOG)


def forget_words(tx: Transaction, removed: list[Event]) -> None:
    """An inbox item that has not been taken yet quotes the title and the reason."""
    own = (event for event in removed if event.category == "approval" and event.reporter == OWN_REPORTER)
    if slots := {_slot(event.payload["approval"]) for event in own if event.payload}:
        tx.sql_among("UPDATE inbox SET text = NULL WHERE company = ? AND slot {among}", [tx.company], slots)


def _close(tx: Transaction, row: Row[Any], status: ApprovalStatus, by: Actor, **values: Any) -> Approval:
    tx.update(approvals, approvals.c.request_seq == row.request_seq, status=status, due=None, **values)
    tx.signal("approvals", row.agent)
    (approval,) = described(tx, tx.all(tx.select(approvals, approvals.c.request_seq == row.request_seq)))
    if row.activity:
        resume_after_approval(tx, row.activity, row.id, status, by)
    detail = {"approval": row.id, "status": status}
    about: dict[str, Any] = {"activity": row.activity, "detail": detail, "slot": _slot(row.id)}
    deliver(tx, [Delivery(row.agent, "approval", text=_news(approval), **about)])
    return approval


def _slot(id: str) -> str:
    return f"approval:{id}"


def _news(approval: Approval) -> str:
    fate = "expired with no answer" if approval.status == "expired" else f"was {approval.status}"
    return f"Your request {fate}: {approval.title}" + (
        f"\nReason: {approval.reason}" if approval.reason else ""
    )


def _about(approval: Approval) -> dict[str, Any]:
    """What files an answer or an expiry beside its request."""
    amount = approval.amount_usd
    payload = {
        "approval": approval.id,
        "title": approval.title,
        "amount_usd": None if amount is None else float(amount),
        "activity": approval.activity,
    }
    given = {name: value for name, value in payload.items() if value is not None}
    return {"agent": approval.agent, "task": approval.task, "run": approval.run, "payload": given}


def _flushed(tx: Transaction, type: str) -> Event:
    return next(event for event in reversed(tx.flush()) if event.type == type)
