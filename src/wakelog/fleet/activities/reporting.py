"""What an agent does: it opens an activity, reports progress, waits, and finishes."""

from datetime import datetime, timedelta

from msgspec.structs import replace
from sqlalchemy import func

from wakelog.access import Caller
from wakelog.access.agents import visible_agent
from wakelog.access.secrets import hashed
from wakelog.fleet.activities.records import LONGEST_WAIT, Change, Line, Record, save
from wakelog.fleet.activities.visibility import find, whole
from wakelog.fleet.activities.wording import waiting_text
from wakelog.fleet.agents.roster import capabilities_of
from wakelog.fleet.conversations.membership import readable
from wakelog.fleet.private_text import chosen_id, clean_address, clean_text
from wakelog.model.activities import FINISHED, OPEN, Activity, NewActivity, Origin, Update
from wakelog.model.events import encode
from wakelog.model.problems import BadInput, Conflict, Forbidden
from wakelog.model.times import EPOCH, timestamp
from wakelog.storage.schema.activities import activities, activity_history
from wakelog.storage.transaction import Transaction

MOST_OPEN = 100

# "In 48 hours" by an agent's clock may be a little more by ours.
_CLOCK_SKEW = timedelta(seconds=5)


def open_activity(tx: Transaction, caller: Caller, new: NewActivity) -> Activity:
    paused = require_capable_agent(tx, caller)
    conversation, origin = _place(tx, caller, new)
    activity = Record(
        company=tx.company,
        id=chosen_id(new.id),
        agent=caller.id,
        title=clean_text(new.title, "title"),
        origin=origin,
        conversation=conversation,
        parent=new.parent,
        resource_url=clean_address(new.resource_url, "resource_url"),
        created=tx.now,
        updated=tx.now,
        next_step=tx.now,
        paused=tx.now if paused else None,
    )
    if earlier := tx.find(activities, activity.id):
        return whole(_repeated(Record.of(earlier), activity), tx.now)
    _require_room(tx, caller.id)
    activity.run(tx.now)
    save(tx, [Change(activity, None, [Line("opened", "Started", caller.actor)])])
    return whole(activity, tx.now)


def update_activity(tx: Transaction, caller: Caller, id: str, update: Update) -> Activity:
    """Any update answers a refresh request and ends a series of reminders."""
    require_capable_agent(tx, caller)
    activity = find(tx, caller, id)
    update = replace(
        update, note=clean_text(update.note, "note"), summary=clean_text(update.summary, "summary")
    )
    if not _was_applied(tx, activity, update):
        require_open(activity)
        was = activity.status
        lines = _apply(activity, update, caller, tx.now)
        if update.id is not None:
            lines[-1] = lines[-1]._replace(update_id=chosen_id(update.id), digest=_digest(update))
        save(tx, [Change(activity, was, lines)])
    return whole(activity, tx.now)


def require_open(activity: Record) -> None:
    if activity.finished:
        raise Conflict(
            f"The activity {activity.id!r} is {activity.status}, and a finished activity never changes."
        )


def require_capable_agent(tx: Transaction, caller: Caller) -> bool:
    """Returns whether it is paused."""
    caller.require_agent()
    agent = visible_agent(tx, caller, caller.id)
    if not capabilities_of(agent)["activities"]:
        raise Forbidden("The Activities capability is off for this agent. See its Settings > Capabilities.")
    return bool(agent.status == "paused")


def _place(tx: Transaction, caller: Caller, new: NewActivity) -> tuple[str | None, Origin | None]:
    """Its conversation and origin."""
    if new.parent is not None:
        parent = find(tx, caller, new.parent)
        if new.conversation not in (None, parent.conversation):
            raise BadInput("A sub-activity has its parent's conversation. Leave conversation out.")
        return parent.conversation, new.origin or "subagent"
    if new.conversation is not None:
        elsewhere = readable(tx, caller, new.conversation).url
        return new.conversation, new.origin or ("channel" if elsewhere else "internal_chat")
    return None, new.origin


def _repeated(earlier: Record, again: Record) -> Record:
    compared = ["agent", "origin", "conversation", "parent"]
    compared += [] if earlier.erased else ["title", "resource_url"]
    if any(getattr(earlier, name) != getattr(again, name) for name in compared):
        raise Conflict(f"An activity with the id {again.id!r} exists already, with other content.")
    return earlier


def _require_room(tx: Transaction, agent: str) -> None:
    open_ones = tx.select(activities, activities.c.agent == agent, activities.c.status.in_(OPEN))
    if tx.scalar(open_ones.with_only_columns(func.count())) >= MOST_OPEN:
        raise Conflict(
            f"This agent has {MOST_OPEN} open activities, which is the most. List them with "
            "GET /api/v1/activities?status=open or agent.activities(), and close those that are over: "
            "POST /api/v1/activities/{id}/updates with a status of done, failed or cancelled, and a summary."
        )


def _digest(update: Update) -> bytes:
    return hashed(encode(update).decode())


def _was_applied(tx: Transaction, activity: Record, update: Update) -> bool:
    if update.id is None:
        return False
    history = activity_history.c
    same_id = history.activity == activity.id, history.update_id == chosen_id(update.id)
    line = tx.first(tx.select(activity_history, *same_id))
    if line is not None and line.digest not in (None, _digest(update)):
        raise Conflict(f"An update with the id {update.id!r} was made already, with other content.")
    return line is not None


def _apply(activity: Record, update: Update, caller: Caller, now: datetime) -> list[Line]:
    _check_fields(activity, update)
    lines = [Line("progress", update.note, caller.actor)] if update.note else []
    status, was = update.status or activity.status, activity.status
    activity.refresh_pending = False
    activity.latest = update.note or activity.latest
    if update.summary:
        activity.finish(status, update.summary, now)
        return [*lines, Line(status, update.summary, caller.actor)]
    if status == "running":
        activity.run(now)
        said = Line("running", "Still running" if was == "running" else "Resumed", caller.actor)
        return lines if lines and was == "running" else [said, *lines]
    waiting_for = update.waiting_for or activity.waiting_for
    assert waiting_for is not None
    activity.wait(waiting_for, _next_review(activity, update, now), now)
    if update.waiting_for or update.review_at:
        lines.append(Line("waiting", waiting_text(waiting_for), caller.actor))
    return lines


def _check_fields(activity: Record, update: Update) -> None:
    status = update.status or activity.status
    if replace(update, id=None) == Update():
        raise BadInput("An update needs a note or a status.")
    if status in FINISHED and update.summary is None:
        raise BadInput(f"summary is required to finish as {status}: say what the outcome was.")
    if status not in FINISHED and update.summary is not None:
        raise BadInput("summary goes with a status of done, failed or cancelled. Use note for progress.")
    if status != "waiting" and (update.waiting_for or update.review_at):
        raise BadInput("waiting_for and review_at go with a status of waiting.")
    if update.status == "waiting" and update.waiting_for is None:
        raise BadInput("waiting_for is required to wait: approval, reply, subagents or time.")
    if update.status == "waiting" and update.review_at is None:
        raise BadInput("review_at is required to wait: when to check again, at most 48 hours ahead.")


def _next_review(activity: Record, update: Update, now: datetime) -> datetime:
    latest = now + LONGEST_WAIT
    if update.review_at is None:
        # An answer that names no new time must not leave the activity waiting with no deadline.
        return activity.review_at if activity.review_at and activity.review_at > now else latest
    if not EPOCH <= update.review_at <= latest + _CLOCK_SKEW:
        raise BadInput(f"review_at must be after 1970 and at most 48 hours ahead: {timestamp(latest)}.")
    return min(update.review_at, latest)
