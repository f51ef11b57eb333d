"""Requests as they stand, with the words that their events hold."""

import time
from collections.abc import Awaitable, Callable, Sequence
from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, func

from wakelog.access import Caller
from wakelog.log import rows as log_rows
from wakelog.model.approvals import Approval, ApprovalStatus
from wakelog.model.events import Event
from wakelog.model.pages import Page
from wakelog.model.problems import NotFound
from wakelog.model.times import timestamp
from wakelog.storage.paging import page_of
from wakelog.storage.reader import Reader
from wakelog.storage.schema.approvals import approvals
from wakelog.storage.store import Store

NO_TITLE = "[archived or erased]"
IS_PENDING = approvals.c.status == "pending"

_RECHECK_SECONDS = 0.5


def get(reader: Reader, caller: Caller, id: str) -> Approval:
    caller.require("log")
    return described(reader, [visible_row(reader, caller, id)])[0]


async def outcome(
    store: Store,
    identify: Callable[[], Awaitable[Caller]],
    id: str,
    wait: float,
    hung_up: Callable[[], bool] = lambda: False,
) -> Approval:
    """Returns as soon as it is no longer pending, or else after `wait` seconds."""
    caller, until = await identify(), time.monotonic() + wait
    with store.signals.watch(
        caller.company, "approvals", caller.id if caller.kind == "agent" else ""
    ) as watch:
        approval = await store.read(caller.company, get, caller, id)
        while approval.status == "pending" and (left := until - time.monotonic()) > 0:
            if store.signals.closing or hung_up():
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


def _visible(reader: Reader, caller: Caller, *conditions: ColumnElement[bool]) -> Select[Any]:
    caller.require("log")
    rows = reader.select(approvals, *conditions)
    return rows if caller.agents is None else rows.where(approvals.c.agent.in_(caller.agents))


def visible_row(reader: Reader, caller: Caller, id: str) -> Row[Any]:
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
    return Page(described(reader, page.items), page.next)


def described(reader: Reader, rows: Sequence[Row[Any]]) -> list[Approval]:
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
        approval.title, approval.event = payload["title"], request.id
        approval.detail = payload.get("detail", request.note)
        approval.task, approval.task_title, approval.run = request.task, request.task_title, request.run
        approval.amount_usd = Decimal(str(payload["amount_usd"])) if "amount_usd" in payload else None
    return approval
