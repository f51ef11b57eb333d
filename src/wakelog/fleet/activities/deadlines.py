"""What happens to an activity with time: reminders, cancellation and deletion."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Row

from wakelog.fleet.activities import wording
from wakelog.fleet.activities.records import Change, Line, Record, save
from wakelog.fleet.inbox.delivery import Delivery, deliver
from wakelog.model.activities import OPEN
from wakelog.model.events import Event
from wakelog.storage.schema.activities import activities
from wakelog.storage.transaction import WAKELOG, Transaction

REMINDER_INTERVAL = timedelta(hours=1)
MOST_REMINDERS = 5


def take_due_steps(tx: Transaction, rows: Sequence[Row[Any]]) -> None:
    due = [Record.of(row) for row in rows]
    finished = [activity.id for activity in due if activity.finished]
    overdue = [activity for activity in due if _is_reminded_next(activity)]
    given_up = [activity for activity in due if not activity.finished and not _is_reminded_next(activity)]
    _delete(tx, finished)
    _remind(tx, overdue)
    save(tx, [_cancel(one, wording.ABANDONED if one.reminders else wording.IDLE, tx.now) for one in given_up])


def follow_agents(tx: Transaction, changes: list[tuple[str, str, str]]) -> None:
    """Deadlines hold still while an agent is paused, and a retired agent leaves nothing open."""
    for agent, old, new in changes:
        if new == "retired":
            save(tx, [_cancel(activity, wording.RETIRED, tx.now) for activity in _open_of(tx, agent)])
        elif new == "paused":
            tx.update(
                activities,
                activities.c.agent == agent,
                activities.c.status.in_(OPEN),
                paused=tx.now,
                due=None,
            )
        elif old == "paused":
            save(tx, [_resume(activity, tx.now) for activity in _open_of(tx, agent)])


def release_after_legal_hold(tx: Transaction, events: list[Event]) -> None:
    """Lifting a hold is a change of settings, and so an `admin` event."""
    if any(event.category == "admin" for event in events) and not _under_legal_hold(tx):
        # `+ 0` keeps the planner on the index of `due`.
        tx.sql(
            "UPDATE activities SET due = next_step WHERE due IS NULL AND paused IS NULL AND company + 0 = ?",
            [tx.company],
        )


def _is_reminded_next(activity: Record) -> bool:
    return activity.status == "waiting" and activity.reminders < MOST_REMINDERS


def _remind(tx: Transaction, overdue: list[Record]) -> None:
    outsiders = wording.with_outsiders(tx, overdue)
    changes, deliveries = [], []
    for one in overdue:
        one.reminders += 1
        # From now, not from when it was due: downtime is followed by one reminder, not by all it missed.
        one.schedule(tx.now + REMINDER_INTERVAL, tx.now)
        said = f"Reminder {one.reminders} of {MOST_REMINDERS} sent to the agent"
        changes.append(Change(one, one.status, [Line("reminder", said, WAKELOG)]))
        text = wording.reminder_text(one, MOST_REMINDERS, outsiders=one.id in outsiders)
        deliveries.append(
            Delivery(one.agent, "reminder", None, one.id, one.conversation, text, {"reminder": one.reminders})
        )
    save(tx, changes)
    deliver(tx, deliveries)


def _cancel(activity: Record, reason: str, now: datetime) -> Change:
    was = activity.status
    activity.finish("cancelled", reason, now)
    return Change(activity, was, [Line("cancelled", reason, WAKELOG)])


def _resume(activity: Record, now: datetime) -> Change:
    """A reminder that fell due meanwhile goes out at once. A pause never counts towards cancelling."""
    lost = timedelta() if _is_reminded_next(activity) else now - (activity.paused or now)
    activity.paused = None
    activity.schedule(activity.next_step + lost, now)
    return Change(activity, activity.status, [])


def _delete(tx: Transaction, ids: list[str]) -> None:
    if not ids:
        return
    own = [tx.company]
    if _under_legal_hold(tx):
        tx.sql_among("UPDATE activities SET due = NULL WHERE company = ? AND id {among}", own, ids)
        return
    tx.sql_among("DELETE FROM activity_history WHERE company = ? AND activity {among}", own, ids)
    gone = tx.sql_among("DELETE FROM activities WHERE company = ? AND id {among} RETURNING agent", own, ids)
    # Or a later activity with the same id would inherit them.
    tx.update(activities, activities.c.parent.in_(ids), parent=None)
    for (agent,) in gone:
        tx.signal("activities", agent)


def _under_legal_hold(tx: Transaction) -> bool:
    return bool(tx.sql("SELECT legal_hold FROM companies WHERE company = ?", [tx.company])[0][0])


def _open_of(tx: Transaction, agent: str) -> list[Record]:
    rows = tx.select(activities, activities.c.agent == agent, activities.c.status.in_(OPEN))
    return [Record.of(row) for row in tx.all(rows)]
