"""Who sees an activity, and how much of it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, and_, or_

from wakelog.access import Caller
from wakelog.fleet.activities.records import Record
from wakelog.fleet.conversations.membership import readable_among, readable_by
from wakelog.model.activities import Activity, PrivateActivity
from wakelog.model.problems import NotFound
from wakelog.model.times import timestamp
from wakelog.storage.reader import Reader
from wakelog.storage.schema.activities import activities

Shown = Activity | PrivateActivity


def of_visible_agents(reader: Reader, caller: Caller, *conditions: ColumnElement[bool]) -> Select[Any]:
    """Private ones included, because they count."""
    rows = reader.select(activities, *conditions)
    return rows if caller.agents is None else rows.where(activities.c.agent.in_(caller.agents))


def is_overdue(reader: Reader, caller: Caller) -> ColumnElement[bool]:
    """Never true of a private activity, whose review time is part of what is hidden."""
    # Adding nothing keeps the planner on the index of `review_at`.
    conversation = activities.c.conversation + ""
    return and_(
        activities.c.review_at <= reader.now, or_(conversation.is_(None), readable_by(caller, conversation))
    )


def find(reader: Reader, caller: Caller, id: str) -> Record:
    row = reader.find(activities, id)
    if row is None or not caller.sees(row.agent):
        raise NotFound(f"There is no activity {id!r}.")
    return Record.of(row)


def show_all(reader: Reader, caller: Caller, found: Sequence[Record | Row[Any]]) -> list[Shown]:
    opened = readable_among(reader, caller, {one.conversation for one in found if one.conversation})
    return [
        whole(one, reader.now)
        if caller.can("activities") and (one.conversation is None or one.conversation in opened)
        else PrivateActivity(id=one.id, agent=one.agent, status=one.status)
        for one in found
    ]


def show(reader: Reader, caller: Caller, activity: Record) -> Shown:
    return show_all(reader, caller, [activity])[0]


def whole(activity: Record | Row[Any], now: datetime) -> Activity:
    review_at = activity.review_at
    return Activity(
        id=activity.id,
        agent=activity.agent,
        status=activity.status,
        title=activity.title,
        summary=activity.summary,
        latest=activity.latest,
        origin=activity.origin,
        conversation=activity.conversation,
        parent=activity.parent,
        resource_url=activity.resource_url,
        waiting_for=activity.waiting_for,
        review_at=timestamp(review_at) if review_at else None,
        overdue=review_at is not None and review_at <= now,
        reminders=activity.reminders,
        refresh_pending=activity.refresh_pending,
        created=timestamp(activity.created),
        updated=timestamp(activity.updated),
    )
