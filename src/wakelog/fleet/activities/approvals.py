"""An activity waits while an approval that is linked to it is pending."""

from datetime import datetime, timedelta

from wakelog.access import Caller
from wakelog.fleet.activities.records import LONGEST_WAIT, Change, Line, Record, save
from wakelog.fleet.activities.reporting import require_capable_agent, require_open
from wakelog.fleet.activities.visibility import find
from wakelog.fleet.activities.wording import waiting_text
from wakelog.model.events import Actor
from wakelog.storage.schema.activities import activities
from wakelog.storage.transaction import WAKELOG, Transaction

# The expiry itself resumes the activity, and a reminder must not get there first.
_AFTER_EXPIRY = timedelta(minutes=1)


def wait_for_approval(tx: Transaction, caller: Caller, id: str, approval: str, expires: datetime) -> None:
    """The agent's own update, and refused as any other would be."""
    require_capable_agent(tx, caller)
    activity = find(tx, caller, id)
    require_open(activity)
    was, review_at = activity.status, min(expires + _AFTER_EXPIRY, tx.now + LONGEST_WAIT)
    if activity.approvals and activity.review_at:
        review_at = max(review_at, activity.review_at)
    activity.wait("approval", review_at, tx.now)
    activity.approvals = [*(activity.approvals or ()), approval]
    activity.refresh_pending, activity.latest = False, None
    save(tx, [Change(activity, was, [Line("waiting", waiting_text("approval"), caller.actor)])])


def resume_after_approval(tx: Transaction, id: str, approval: str, outcome: str, by: Actor = WAKELOG) -> None:
    """`outcome` is approved, denied or expired. The activity runs again once none is pending."""
    row = tx.find(activities, id)
    if row is None or (activity := Record.of(row)).finished:
        return
    was, awaited = activity.status, activity.approvals or []
    if awaited == [approval]:
        activity.run(tx.now)
    elif approval in awaited:
        activity.approvals = [other for other in awaited if other != approval]
    activity.latest = "The approval expired" if outcome == "expired" else f"The request was {outcome}"
    save(
        tx,
        [
            Change(
                activity,
                was,
                [Line("running" if activity.status != was else "progress", activity.latest, by)],
            )
        ],
    )
