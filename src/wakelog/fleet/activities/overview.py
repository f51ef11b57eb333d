"""What is running, waiting, overdue and just finished, for the dashboard and for alerts."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Select, func, not_

from wakelog.access import Caller
from wakelog.fleet.activities.visibility import Shown, is_overdue, of_visible_agents, show_all, whole
from wakelog.fleet.conversations.membership import readable
from wakelog.model.activities import FINISHED, Activity, Status
from wakelog.storage.reader import Reader
from wakelog.storage.schema.activities import activities

JUST_FINISHED = timedelta(hours=24)

_NEWEST = (activities.c.updated.desc(), activities.c.id.desc())


class Group(NamedTuple):
    total: int
    first: list[Shown]


class Overview(NamedTuple):
    overdue: Group
    running: Group
    waiting: Group
    """Without the overdue. A private activity stays here, because being overdue is part of what is hidden."""
    finished: Group


def overview(reader: Reader, caller: Caller, limit: int) -> Overview:
    caller.require("activities")
    status, late = activities.c.status, overdue(reader, caller, limit)
    waiting = of_visible_agents(reader, caller, status == "waiting")
    in_time = waiting.where(not_(is_overdue(reader, caller)))
    recently = activities.c.updated > reader.now - JUST_FINISHED
    return Overview(
        late,
        _group(reader, caller, of_visible_agents(reader, caller, status == "running"), _NEWEST, limit),
        Group(_count(reader, waiting) - late.total, _first(reader, caller, in_time, _NEWEST, limit)),
        _group(
            reader, caller, of_visible_agents(reader, caller, status.in_(FINISHED), recently), _NEWEST, limit
        ),
    )


def overdue(reader: Reader, caller: Caller, limit: int) -> Group:
    """Those past their review time, the longest overdue first. Private ones are left out."""
    caller.require("activities")
    rows = of_visible_agents(reader, caller, is_overdue(reader, caller))
    return _group(reader, caller, rows, (activities.c.review_at, activities.c.id), limit)


def counts(reader: Reader, caller: Caller, agent: str | None = None) -> dict[Status, int]:
    """Private ones count."""
    caller.require("activities", agent=agent)
    rows = of_visible_agents(reader, caller, *([activities.c.agent == agent] if agent else []))
    status = activities.c.status
    return {
        row.status: row.total
        for row in reader.all(rows.with_only_columns(status, func.count().label("total")).group_by(status))
    }


def opened_between(
    reader: Reader,
    caller: Caller,
    conversation: str,
    since: datetime | None,
    until: datetime | None,
    limit: int,
) -> list[Activity]:
    """The newest of those that belong among a stretch of a conversation's messages, oldest first."""
    caller.require("activities")
    rows = reader.select(activities, activities.c.conversation == readable(reader, caller, conversation).id)
    rows = rows.where(activities.c.created >= since) if since else rows
    rows = rows.where(activities.c.created < until) if until else rows
    newest = reader.all(rows.order_by(activities.c.created.desc(), activities.c.id.desc()).limit(limit))
    return [whole(row, reader.now) for row in reversed(newest)]


def _group(reader: Reader, caller: Caller, rows: Select[Any], order: Sequence[Any], limit: int) -> Group:
    first = _first(reader, caller, rows, order, limit)
    return Group(len(first) if len(first) < limit else _count(reader, rows), first)


def _first(
    reader: Reader, caller: Caller, rows: Select[Any], order: Sequence[Any], limit: int
) -> list[Shown]:
    return show_all(reader, caller, reader.all(rows.order_by(*order).limit(limit)))


def _count(reader: Reader, rows: Select[Any]) -> int:
    return int(reader.scalar(rows.with_only_columns(func.count())))
