"""An agent asks, and the first person to answer decides. Request, answer and expiry are audit entries."""

import time
from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, func
from xxhash import xxh3_64_intdigest

from wakelog.access import Caller
from wakelog.fleet.inbox.delivery import Delivery, deliver
from wakelog.fleet.money.amounts import checked_amount
from wakelog.log import rows as log_rows
from wakelog.model.approvals import Approval, ApprovalAnswer, ApprovalRequest, ApprovalStatus
from wakelog.model.events import Event, encode
from wakelog.model.ids import new_id
from wakelog.model.pages import Page
from wakelog.model.problems import BadInput, Conflict, NotFound
from wakelog.model.times import timestamp
from wakelog.storage.paging import page_of
from wakelog.storage.reader import Reader, check_label
from wakelog.storage.schema.approvals import approvals
from wakelog.storage.store import Store
from wakelog.storage.transaction import Transaction

MOST_PENDING = 1_000
NO_TITLE = "[archived or erased]"
IS_PENDING = approvals.c.status == "pending"

_RECHECK_SECONDS = 0.5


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
        payload["activity"] = request.activity
    work = {"task": request.task, "task_title": request.task_title, "run": request.run}
    tx.record(
        "approval.requested",
        caller.actor,
        agent=caller.id,
        note=request.detail or None,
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
    tx.signal("approvals", caller.id)
    return get(tx, caller, id)


def answer(tx: Transaction, caller: Caller, id: str, given: ApprovalAnswer) -> Approval:
    caller.require_member("approve")
    row = _visible_row(tx, caller, id)
    if row.status in ("approved", "denied"):
        raise Conflict(f"This request was {row.status} already. The first answer stands.")
    if row.status == "expired" or row.expires <= tx.now:
        raise Conflict("This request has expired. The agent must ask again.")
    (approval,) = _described(tx, [row])
    reason = (given.reason or "").strip() or None
    tx.record("approval.answered", caller.actor, status=given.answer, note=reason, **_about(approval))
    seq = _flushed(tx, "approval.answered").seq
    _close(tx, approval, given.answer, reason, answer_seq=seq, answered=tx.now, answered_by=caller.id)
    return _described(tx, [_visible_row(tx, caller, id)])[0]


def expire(tx: Transaction, rows: Sequence[Row[Any]]) -> None:
    for approval in _described(tx, rows):
        tx.record("approval.expired", **_about(approval))
        _close(tx, approval, "expired", None)


def get(reader: Reader, caller: Caller, id: str) -> Approval:
    caller.require("log")
    return _described(reader, [_visible_row(reader, caller, id)])[0]


async def outcome(store: Store, identify: Callable[[], Awaitable[Caller]], id: str, wait: float) -> Approval:
    """Returns as soon as it is no longer pending, or else after `wait` seconds."""
    caller, until = await identify(), time.monotonic() + wait
    with store.signals.watch(
        caller.company, "approvals", caller.id if caller.kind == "agent" else ""
    ) as watch:
        approval = await store.read(caller.company, get, caller, id)
        while approval.status == "pending" and (left := until - time.monotonic()) > 0:
            if store.signals.closing:
                break
            changed = await watch.wait(min(left, _RECHECK_SECONDS))
            before, caller = caller, await identify()
            if changed or caller != before:
                approval = await store.read(caller.company, get, caller, id)
        return approval


def list_approvals(
    reader: Reader,
    caller: Caller,
    *,
    status: ApprovalStatus | None = None,
    agent: str | None = None,
    limit: int,
    cursor: str | None = None,
) -> Page[Approval]:
    """The newest first."""
    wanted = [approvals.c[name] == value for name, value in (("status", status), ("agent", agent)) if value]
    return _page(reader, caller, wanted, limit, cursor, descending=True)


def pending(reader: Reader, caller: Caller, *, limit: int, cursor: str | None = None) -> Page[Approval]:
    """The one that has waited longest first, so that a new request never moves a button under a thumb."""
    return _page(reader, caller, [IS_PENDING], limit, cursor, descending=False)


def closed(reader: Reader, caller: Caller, *, limit: int, cursor: str | None = None) -> Page[Approval]:
    return _page(reader, caller, [~IS_PENDING], limit, cursor, descending=True)


def count(reader: Reader, caller: Caller, *conditions: ColumnElement[bool]) -> int:
    total: int = reader.scalar(_visible(reader, caller, *conditions).with_only_columns(func.count()))
    return total


def _close(tx: Transaction, approval: Approval, status: ApprovalStatus, reason: str | None, **values: Any) -> None:
    tx.update(approvals, approvals.c.id == approval.id, status=status, due=None, **values)
    tx.signal("approvals", approval.agent)
    fate = "expired with no answer" if status == "expired" else f"was {status}"
    text = f"Your request {fate}: {approval.title}" + (f"\nReason: {reason}" if reason else "")
    detail = {"approval": approval.id, "status": status}
    deliver(tx, [Delivery(approval.agent, "approval", activity=approval.activity, text=text, detail=detail)])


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


def _visible(reader: Reader, caller: Caller, *conditions: ColumnElement[bool]) -> Select[Any]:
    caller.require("log")
    rows = reader.select(approvals, *conditions)
    return rows if caller.agents is None else rows.where(approvals.c.agent.in_(caller.agents))


def _visible_row(reader: Reader, caller: Caller, id: str) -> Row[Any]:
    if (row := reader.find(approvals, id)) is None or not caller.sees(row.agent):
        raise NotFound(f"There is no approval request {id!r}.")
    return row


def _page(
    reader: Reader,
    caller: Caller,
    conditions: list[ColumnElement[bool]],
    limit: int,
    cursor: str | None,
    *,
    descending: bool,
) -> Page[Approval]:
    rows, order = _visible(reader, caller, *conditions), [approvals.c.request_seq]
    page = page_of(reader, rows, order, lambda row: row, limit=limit, cursor=cursor, descending=descending)
    return Page(_described(reader, page.items), page.next)


def _described(reader: Reader, rows: Sequence[Row[Any]]) -> list[Approval]:
    seqs = [seq for row in rows for seq in (row.request_seq, row.answer_seq) if seq]
    events = {
        seq: log_rows.decode_event(json) for seq, (json, _) in log_rows.json_by_seq(reader, seqs).items()
    }
    return [_approval(row, events.get(row.request_seq), events.get(row.answer_seq)) for row in rows]


def _approval(row: Row[Any], request: Event | None, reply: Event | None) -> Approval:
    approval = Approval(
        id=row.id,
        agent=row.agent,
        status=row.status,
        title=NO_TITLE,
        activity=row.activity,
        requested_at=timestamp(row.requested),
        expires_at=timestamp(row.expires),
        answered_at=row.answered and timestamp(row.answered),
        answered_by=row.answered_by,
        reason=reply.note if reply else None,
    )
    if request and (payload := request.payload):
        approval.title, approval.detail, approval.event = payload["title"], request.note, request.id
        approval.task, approval.task_title, approval.run = request.task, request.task_title, request.run
        approval.amount_usd = Decimal(str(payload["amount_usd"])) if "amount_usd" in payload else None
    return approval
