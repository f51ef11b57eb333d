"""Reading agents."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, func, or_, select

from wakelog.access import Caller
from wakelog.access.agents import seen_by, visible_agent
from wakelog.fleet.agents.state import strongest
from wakelog.model.agents import AgentRecord, Capability, HoldSource, Status
from wakelog.model.pages import Page
from wakelog.model.times import timestamp
from wakelog.query.words import fold
from wakelog.storage.paging import page_of
from wakelog.storage.reader import Reader
from wakelog.storage.schema.agents import agents

DEFAULT_CAPABILITIES: dict[Capability, bool] = {"activities": True}
MOST_CHOICES = 2_000

_SOURCES: tuple[HoldSource, ...] = ("member", "budget")


def capabilities_of(agent: Row[Any]) -> dict[Capability, bool]:
    return {**DEFAULT_CAPABILITIES, **agent.capabilities}


def get_agent(reader: Reader, caller: Caller, id: str) -> AgentRecord:
    caller.require()
    return as_record(visible_agent(reader, caller, id), caller)


def list_agents(
    reader: Reader,
    caller: Caller,
    *,
    search: str = "",
    team: str | None = None,
    status: Status | None = None,
    retired: bool | None = None,
    limit: int,
    cursor: str | None = None,
) -> Page[AgentRecord]:
    """By name."""
    caller.require()
    conditions = [seen_by(caller)]
    if search := search.strip():
        conditions.append(or_(named_like(search), _holds(agents.c.id, search), _holds(agents.c.team, search)))
    if team is not None:
        conditions.append(agents.c.team == team)
    if status is not None:
        conditions.append(agents.c.status == status)
    if retired is not None:
        conditions.append(agents.c.retired.is_not(None) if retired else agents.c.retired.is_(None))
    rows, order = reader.select(agents, *conditions), [agents.c.folded_name, agents.c.id]
    return page_of(reader, rows, order, lambda row: as_record(row, caller), limit=limit, cursor=cursor)


def choices(reader: Reader, caller: Caller) -> Sequence[Row[Any]]:
    """The id, name and team of the agents in service, for a page's menus."""
    caller.require()
    rows = reader.select(agents, seen_by(caller), agents.c.retired.is_(None)).order_by(agents.c.folded_name)
    return reader.all(rows.with_only_columns(agents.c.id, agents.c.name, agents.c.team).limit(MOST_CHOICES))


def count_by_status(reader: Reader, caller: Caller) -> dict[str, int]:
    """Retired agents are counted apart, as `retired`."""
    caller.require()
    groups = agents.c.status, agents.c.retired.is_not(None)
    counts = select(*groups, func.count()).where(agents.c.company == reader.company, seen_by(caller))
    rows: Sequence[Any] = reader.all(counts.group_by(*groups))
    return {"retired" if gone else status: count for status, gone, count in rows}


def named_like(text: str) -> ColumnElement[bool]:
    return agents.c.folded_name.contains(fold(text), autoescape=True)


def as_record(agent: Row[Any], caller: Caller) -> AgentRecord:
    holds = agent.member_hold, agent.budget_hold
    return AgentRecord(
        id=agent.id,
        name=agent.name,
        team=agent.team,
        status=agent.status,
        status_since=optional_timestamp(agent.status_since),
        capabilities=capabilities_of(agent),
        sensitive=agent.sensitive if agent.sensitive and caller.kind == "member" else [],
        hold="retired" if agent.retired else strongest(*holds),
        held_by=[source for source, hold in zip(_SOURCES, holds, strict=True) if hold],
        wake_cycle=agent.wake_cycle,
        last_seen=optional_timestamp(agent.last_seen),
        created=timestamp(agent.created),
        retired=optional_timestamp(agent.retired),
    )


def optional_timestamp(moment: datetime | None) -> str | None:
    return None if moment is None else timestamp(moment)


def _holds(column: ColumnElement[str], text: str) -> ColumnElement[bool]:
    return column.icontains(text, autoescape=True)
