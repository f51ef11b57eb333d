"""Cron schedules that wake an agent. Firings that were missed, or that it has not handled, become one."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from cronsim import CronSim, CronSimError
from sqlalchemy import ColumnElement, Row, func, select

from wakelog.access import Caller
from wakelog.access.agents import visible_agent
from wakelog.fleet.agents.labels import checked_id, checked_name
from wakelog.fleet.agents.roster import optional_timestamp
from wakelog.fleet.agents.staffing import managed_agent
from wakelog.fleet.inbox.delivery import Delivery, deliver, withdraw_slot
from wakelog.fleet.inbox.triggers import checked_content
from wakelog.model.agents import NewSchedule, Schedule
from wakelog.model.ids import new_id
from wakelog.model.pages import Page
from wakelog.model.problems import BadInput, Conflict, NotFound
from wakelog.model.times import timestamp, to_millis
from wakelog.query.moments import zone_named
from wakelog.storage.paging import page_of
from wakelog.storage.reader import Reader
from wakelog.storage.schema.agents import schedules
from wakelog.storage.transaction import Transaction

MOST_SCHEDULES = 50

_STOPPED = "SELECT id FROM agents WHERE company = ? AND status = 'stopped' AND id {among}"
_ADVANCE = "UPDATE schedules SET next_at = ?, last_at = ? WHERE company = ? AND agent = ? AND id = ?"


def create(tx: Transaction, member: Caller, agent: str, new: NewSchedule) -> Schedule:
    managed_agent(tx, member, agent)
    id, cron = checked_id(new.id or new_id()), " ".join(checked_name(new.cron, "cron").split())
    next_at = _first_firing(cron, new.timezone, tx.now)
    text, detail = checked_content(tx, new.text, new.detail)
    public = {"cron": cron, "timezone": new.timezone, "name": new.name and checked_name(new.name)}
    content = public | {"text": text, "detail": detail}
    if (known := _find(tx, agent, id)) is not None:
        if any(known._mapping[column] != value for column, value in content.items()):
            raise Conflict(f"There is a schedule {id!r} already, with other content.")
        return _as_schedule(known)
    its_own = schedules.c.company == tx.company, schedules.c.agent == agent
    if tx.scalar(select(func.count()).where(*its_own)) >= MOST_SCHEDULES:
        raise Conflict(f"An agent has at most {MOST_SCHEDULES} schedules. Delete one first.")
    tx.insert(schedules, agent=agent, id=id, next_at=next_at, **content)
    tx.record("admin.schedule_created", member.actor, agent=agent, payload={"schedule": id, **public})
    tx.signal("schedules", agent)
    return _as_schedule(_find(tx, agent, id))


def list_schedules(
    reader: Reader, caller: Caller, agent: str, *, limit: int, cursor: str | None = None
) -> Page[Schedule]:
    if caller.kind != "agent" and not caller.can("manage"):
        caller.require("message")
    visible_agent(reader, caller, agent)
    rows = reader.select(schedules, schedules.c.agent == agent)
    return page_of(reader, rows, [schedules.c.id], _as_schedule, limit=limit, cursor=cursor)


def delete(tx: Transaction, member: Caller, agent: str, id: str) -> None:
    managed_agent(tx, member, agent)
    if (known := _find(tx, agent, id)) is None:
        raise NotFound(f"There is no schedule {id!r}.")
    tx.delete(schedules, *_key(agent, id))
    withdraw_slot(tx, _slot(known))
    tx.record(
        "admin.schedule_deleted", member.actor, agent=agent, payload={"schedule": id, "name": known.name}
    )
    tx.signal("schedules", agent)


def fire(tx: Transaction, due: Sequence[Row[Any]]) -> None:
    """A stopped agent misses its turn. The next firing is counted from now, however late this one is."""
    stopped = {id for (id,) in tx.sql_among(_STOPPED, [tx.company], {row.agent for row in due})}
    deliver(tx, [_as_delivery(row) for row in due if row.agent not in stopped])
    advanced = []
    for row in due:
        next_at = next(CronSim(row.cron, tx.now.astimezone(zone_named(row.timezone))), None)
        last_at = row.last_at if row.agent in stopped else tx.now
        times = (moment and to_millis(moment) for moment in (next_at, last_at))
        advanced.append((*times, tx.company, row.agent, row.id))
        tx.signal("schedules", row.agent)
    tx.sql_many(_ADVANCE, advanced)


def in_words(cron: str, now: datetime) -> str:
    return CronSim(cron, now).explain()


def _first_firing(cron: str, timezone: str, now: datetime) -> datetime:
    try:
        zone = zone_named(timezone)
    except BadInput as error:
        raise BadInput(error.detail.replace("tz:", "timezone:", 1)) from None
    if len(cron.split()) != 5:
        raise BadInput(
            "cron must have five fields: minute, hour, day, month and weekday, as in `0 9 * * 1-5`."
        )
    try:
        return next(CronSim(cron, now.astimezone(zone)))
    except CronSimError as error:
        raise BadInput(f"cron: {error}.") from None
    except StopIteration:
        raise BadInput("cron names a time that never comes.") from None


def _as_delivery(row: Row[Any]) -> Delivery:
    about = {"schedule": row.id, "due": timestamp(row.next_at)} | ({"name": row.name} if row.name else {})
    detail = row.detail | about
    return Delivery(row.agent, "trigger", "scheduled_task", text=row.text, detail=detail, slot=_slot(row))


def _as_schedule(row: Any) -> Schedule:
    return Schedule(
        id=row.id,
        agent=row.agent,
        cron=row.cron,
        timezone=row.timezone,
        name=row.name,
        text=row.text,
        detail=row.detail,
        next_at=optional_timestamp(row.next_at),
        last_at=optional_timestamp(row.last_at),
    )


def _find(reader: Reader, agent: str, id: str) -> Row[Any] | None:
    return reader.first(reader.select(schedules, *_key(agent, id)))


def _key(agent: str, id: str) -> tuple[ColumnElement[bool], ...]:
    return schedules.c.agent == agent, schedules.c.id == id


def _slot(row: Row[Any]) -> str:
    return f"schedule {row.id}\n{row.agent}"
