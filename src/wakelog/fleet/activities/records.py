"""An activity as it is stored. Rules change a `Record`, and `save` writes all that follows from that."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from msgspec import Struct
from sqlalchemy import Row, bindparam, insert, update

from wakelog.fleet.inbox.delivery import withdraw_about
from wakelog.model.activities import FINISHED, EntryKind, Origin, Status, WaitingFor
from wakelog.model.events import Actor, Subject
from wakelog.storage.schema.activities import activities, activity_history
from wakelog.storage.transaction import Transaction

LONGEST_WAIT = timedelta(hours=48)
LONGEST_IDLE = timedelta(days=7)
KEPT_FOR = timedelta(days=30)


class Line(NamedTuple):
    """A line of the history."""

    kind: EntryKind
    text: str
    by: Actor
    update_id: str | None = None
    digest: bytes | None = None


class Record(Struct, kw_only=True):
    company: int
    id: str
    agent: str
    title: str
    origin: Origin | None
    conversation: str | None
    parent: str | None
    resource_url: str | None
    created: datetime
    updated: datetime
    next_step: datetime
    due: datetime | None = None
    paused: datetime | None = None
    status: Status = "running"
    waiting_for: WaitingFor | None = None
    review_at: datetime | None = None
    approvals: list[str] | None = None
    reminders: int = 0
    refresh_pending: bool = False
    history_length: int = 0
    latest: str | None = None
    summary: str | None = None
    erased: bool = False

    @classmethod
    def of(cls, row: Row[Any]) -> "Record":
        return cls(**row._asdict())

    @property
    def finished(self) -> bool:
        return self.status in FINISHED

    def schedule(self, step: datetime, now: datetime) -> None:
        self.next_step = step
        self.paused = self.paused and now
        self.due = None if self.paused else step

    def run(self, now: datetime) -> None:
        self._become("running", now)
        self.schedule(now + LONGEST_IDLE, now)

    def wait(self, waiting_for: WaitingFor, review_at: datetime, now: datetime) -> None:
        approvals = self.approvals if waiting_for == "approval" else None
        self._become("waiting", now)
        self.waiting_for, self.review_at, self.approvals = waiting_for, review_at, approvals
        self.schedule(review_at, now)

    def finish(self, status: Status, summary: str, now: datetime) -> None:
        self._become(status, now)
        self.summary, self.refresh_pending, self.paused = summary, False, None
        self.schedule(now + KEPT_FOR, now)

    def _become(self, status: Status, now: datetime) -> None:
        self.status, self.updated, self.reminders = status, now, 0
        self.waiting_for = self.review_at = self.approvals = None


class Change(NamedTuple):
    activity: Record
    was: Status | None
    """The status before, or None if it is new."""
    lines: Sequence[Line]


_CHANGING = (
    "status", "updated", "waiting_for", "review_at", "approvals", "reminders", "refresh_pending",
    "history_length", "next_step", "due", "paused", "latest", "summary",
)  # fmt: skip
_UPDATE = update(activities).where(
    activities.c.company == bindparam("of_company"), activities.c.id == bindparam("with_id")
)


def save(tx: Transaction, changes: Sequence[Change]) -> None:
    """Write the rows, their history and their events, and take back what the agent need no longer hear."""
    if not changes:
        return
    if lines := [row for change in changes for row in _history_rows(change, tx.now)]:
        tx.execute(insert(activity_history), lines)
    if new := [_columns(activity, Record.__struct_fields__) for activity, was, _ in changes if was is None]:
        tx.execute(insert(activities), new)
    if old := [activity for activity, was, _ in changes if was is not None]:
        key = {"of_company": tx.company}
        tx.execute(_UPDATE, [_columns(one, _CHANGING) | key | {"with_id": one.id} for one in old])
        withdraw_about(tx, [one.id for one in old if not one.reminders], "reminder")
        withdraw_about(tx, [one.id for one in old if not one.refresh_pending], "refresh")
    for change in changes:
        tx.signal("activities", change.activity.agent)
        if change.activity.status != change.was:
            _record_event(tx, change)


def _columns(activity: Record, names: Sequence[str]) -> dict[str, Any]:
    return {name: getattr(activity, name) for name in names}


def _history_rows(change: Change, now: datetime) -> list[dict[str, Any]]:
    activity, first = change.activity, change.activity.history_length + 1
    activity.history_length += len(change.lines)
    return [
        {
            "company": activity.company,
            "activity": activity.id,
            "number": number,
            "time": now,
            "kind": line.kind,
            "actor_kind": line.by.kind,
            "actor": line.by.id,
            "update_id": line.update_id,
            "digest": line.digest,
            "text": line.text,
        }
        for number, line in enumerate(change.lines, first)
    ]


def _record_event(tx: Transaction, change: Change) -> None:
    """Ids and statuses only: the log has readers who may not see the activity's text."""
    activity, was, lines = change
    verb = "opened" if was is None else "resumed" if activity.status == "running" else activity.status
    tx.record(
        f"activity.{verb}",
        lines[-1].by,
        status=activity.status,
        agent=activity.agent,
        subject=Subject("activity", activity.id),
        payload={"activity": activity.id},
    )
