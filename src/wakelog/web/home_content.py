"""What Home's own sections show."""

from typing import Any

from sqlalchemy import func

from wakelog.access import Caller
from wakelog.fleet.activities.overview import overview
from wakelog.fleet.conversations.directory import list_conversations
from wakelog.fleet.conversations.messages import newest_texts
from wakelog.log.scope import scoped
from wakelog.log.search import newest_hot
from wakelog.storage.reader import Reader
from wakelog.storage.schema.agents import agents
from wakelog.web.explorer.rows import rows_for
from wakelog.web.explorer.sentences import Row
from wakelog.web.naming import agent_names

ACTIVITIES_A_GROUP = 8
CONVERSATIONS = 4
EVENTS = 6


def agents_by_status(reader: Reader, caller: Caller) -> dict[str, int]:
    rows = reader.select(agents, agents.c.retired.is_(None))
    if caller.agents is not None:
        rows = rows.where(agents.c.id.in_(caller.agents))
    counted = rows.with_only_columns(agents.c.status, func.count().label("total")).group_by(agents.c.status)
    return {row.status: row.total for row in reader.all(counted)}


def activities(reader: Reader, caller: Caller) -> dict[str, Any]:
    groups = overview(reader, caller, ACTIVITIES_A_GROUP)
    names = agent_names(reader, [one.agent for group in groups for one in group.first])
    return {"groups": groups, "names": names, "expected": bool(names or agents_by_status(reader, caller))}


def conversations(reader: Reader, caller: Caller) -> dict[str, Any]:
    recent = list_conversations(reader, caller, recent_first=True, limit=CONVERSATIONS).items
    names = agent_names(reader, [one.agent for one in recent])
    return {"recent": recent, "names": names, "newest": newest_texts(reader, recent)}


def latest_events(reader: Reader, caller: Caller) -> list[Row]:
    """Activities have their own section, and audit entries would make each look a view of the trail."""
    hits = newest_hot(reader, scoped(reader, caller, "since:7d -is:audit -category:activity"), EVENTS)
    return rows_for(reader, caller, [hit.event for hit in hits])
