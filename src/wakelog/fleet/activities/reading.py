"""Lists of activities, and one with its history."""

from typing import Any

from msgspec.structs import asdict
from sqlalchemy import Row

from wakelog.access import Caller
from wakelog.access.agents import visible_agent
from wakelog.fleet.activities.visibility import Shown, find, is_overdue, of_visible_agents, show, show_all
from wakelog.fleet.conversations.membership import readable
from wakelog.model import limits
from wakelog.model.activities import FINISHED, OPEN, ActivityWithHistory, Entry, PrivateActivity, Status
from wakelog.model.events import Actor
from wakelog.model.pages import Page
from wakelog.model.problems import BadInput, Forbidden
from wakelog.model.times import timestamp
from wakelog.storage.paging import page_of
from wakelog.storage.reader import Reader
from wakelog.storage.schema.activities import activities, activity_history

NEWEST_ENTRIES = 1_000

_STATUSES = {status: (status,) for status in OPEN + FINISHED} | {"open": OPEN, "finished": FINISHED}


def statuses_named(names: str) -> set[Status]:
    """`running,waiting`, or `open` or `finished`."""
    try:
        return {status for name in names.split(",") for status in _STATUSES[name.strip()]}
    except KeyError as unknown:
        raise BadInput(f"status {str(unknown)[:40]} is not one of: {', '.join(_STATUSES)}.") from None


def list_activities(
    reader: Reader,
    caller: Caller,
    *,
    agent: str | None = None,
    status: str | None = None,
    overdue: bool = False,
    conversation: str | None = None,
    parent: str | None = None,
    limit: int = limits.PAGE_DEFAULT,
    cursor: str | None = None,
) -> Page[Shown]:
    """Newest first."""
    caller.require("activities")
    rows = of_visible_agents(reader, caller)
    if agent is not None:
        rows = rows.where(activities.c.agent == visible_agent(reader, caller, agent).id)
    if status is not None:
        rows = rows.where(activities.c.status.in_(statuses_named(status)))
    if overdue:
        rows = rows.where(is_overdue(reader, caller))
    if conversation is not None:
        rows = rows.where(activities.c.conversation == readable(reader, caller, conversation).id)
    if parent is not None:
        require_whole(reader, caller, parent)
        rows = rows.where(activities.c.parent == parent)
    order = (activities.c.created, activities.c.id)
    page = page_of(reader, rows, order, lambda row: row, limit=limit, cursor=cursor, descending=True)
    return Page(show_all(reader, caller, page.items), page.next)


def get_activity(reader: Reader, caller: Caller, id: str) -> ActivityWithHistory | PrivateActivity:
    caller.require("activities")
    activity = find(reader, caller, id)
    shown = show(reader, caller, activity)
    if isinstance(shown, PrivateActivity):
        return shown
    newest = _history(reader, id, NEWEST_ENTRIES, None).items
    return ActivityWithHistory(**asdict(shown), history=newest[::-1], history_length=activity.history_length)


def get_without_history(reader: Reader, caller: Caller, id: str) -> Shown:
    caller.require("activities")
    return show(reader, caller, find(reader, caller, id))


def list_history(
    reader: Reader, caller: Caller, id: str, *, limit: int = limits.PAGE_DEFAULT, cursor: str | None = None
) -> Page[Entry]:
    """Newest first."""
    require_whole(reader, caller, id)
    return _history(reader, id, limit, cursor)


def require_whole(reader: Reader, caller: Caller, id: str) -> None:
    if get_without_history(reader, caller, id).private:
        raise Forbidden("This activity is private to the members of its conversation.")


def _history(reader: Reader, id: str, limit: int, cursor: str | None) -> Page[Entry]:
    rows = reader.select(activity_history, activity_history.c.activity == id)
    order = [activity_history.c.number]
    return page_of(reader, rows, order, _entry, limit=limit, cursor=cursor, descending=True)


def _entry(row: Row[Any]) -> Entry:
    return Entry(timestamp(row.time), row.kind, row.text, Actor(row.actor_kind, row.actor))
