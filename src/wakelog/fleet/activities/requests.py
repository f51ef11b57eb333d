"""What a member can do to an activity: ask for an update, or cancel it."""

from datetime import timedelta
from typing import Any

from sqlalchemy import Row

from wakelog.access import Caller
from wakelog.access.agents import visible_agent
from wakelog.access.throttle import throttle
from wakelog.fleet.activities.reading import require_whole
from wakelog.fleet.activities.records import Change, Line, save
from wakelog.fleet.activities.reporting import require_open
from wakelog.fleet.activities.visibility import Shown, find, show, whole
from wakelog.fleet.activities.wording import refresh_text, with_outsiders
from wakelog.fleet.agents.roster import capabilities_of
from wakelog.fleet.inbox.delivery import Delivery, deliver
from wakelog.fleet.private_text import clean_text
from wakelog.model.activities import Activity
from wakelog.model.problems import Conflict
from wakelog.storage.transaction import Transaction

REFRESH_INTERVAL = timedelta(minutes=1)


def request_refresh(tx: Transaction, member: Caller, id: str) -> Activity:
    member.require_member("message", "activities")
    require_whole(tx, member, id)
    activity = find(tx, member, id)
    require_open(activity)
    if obstacle := why_no_refresh(member, visible_agent(tx, member, activity.agent)):
        raise Conflict(obstacle)
    throttle(tx, ("refresh", member.id, id), REFRESH_INTERVAL, "You can ask for one update a minute.")
    activity.refresh_pending = True
    save(
        tx,
        [
            Change(
                activity,
                activity.status,
                [Line("refresh", f"{member.name} asked for an update", member.actor)],
            )
        ],
    )
    text = refresh_text(activity, member.name, outsiders=id in with_outsiders(tx, [activity]))
    deliver(
        tx, [Delivery(activity.agent, "refresh", None, id, activity.conversation, text, sender=member.actor)]
    )
    return whole(activity, tx.now)


def why_no_refresh(member: Caller, agent: Row[Any]) -> str | None:
    if not member.can("message"):
        return "Asking for an update needs the permission to message agents."
    if agent.status in ("paused", "stopped"):
        return f"{agent.name} is {agent.status}, so it cannot be asked for an update."
    if not capabilities_of(agent)["activities"]:
        return f"{agent.name} could not answer, because its Activities capability is off."
    return None


def cancel(tx: Transaction, member: Caller, id: str, reason: str) -> Shown:
    """A private activity can be cancelled too, and stays private."""
    member.require_member("manage")
    activity, reason = find(tx, member, id), clean_text(reason, "reason")
    require_open(activity)
    was = activity.status
    activity.finish("cancelled", reason, tx.now)
    save(tx, [Change(activity, was, [Line("cancelled", reason, member.actor)])])
    return show(tx, member, activity)
