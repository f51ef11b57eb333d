"""Finds what is wrong now, for one company or, read as `INSTALL`, for all. It checks no permission.

Pending approvals and full budgets are not here: they announce themselves, with events of their own.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from wakelog.model.attention import Kind, Thresholds
from wakelog.model.times import to_millis
from wakelog.storage.reader import INSTALL, Reader

_MINUTE = 60_000


class Trouble(NamedTuple):
    company: int
    kind: Kind
    id: str
    agent: str | None
    since: int


Key = tuple[int, Kind, str]


def _threshold(name: str) -> str:
    return f"coalesce(t.{name}, {getattr(Thresholds(), name)})"


_WITH_THRESHOLDS = "AS r LEFT JOIN thresholds AS t ON t.company = r.company"
# An agent that is known only from imported history was left as that ended, and is in no trouble.
_AGENTS = f"FROM agents {_WITH_THRESHOLDS} WHERE (last_seen >= created OR status_since >= created)"
_LAST_SIGN = "CASE WHEN last_seen > status_since THEN last_seen ELSE status_since END"
_LOOP_WINDOW = f"{_threshold('loop_minutes')} * {_MINUTE}"

_FOUND_BY: dict[Kind, str] = {
    "agent_error": f"SELECT r.company, id, id, status_since {_AGENTS} AND status = 'error'",
    "agent_silent": (
        f"SELECT r.company, id, id, {_LAST_SIGN} {_AGENTS} AND status = 'running'"
        f" AND {_LAST_SIGN} <= {{now}} - {_threshold('silent_minutes')} * {_MINUTE}"
    ),
    # The list of companies leads to the index of `review_at`, past all the finished activities.
    "activity_overdue": (
        f"SELECT r.company, id, agent, review_at FROM activities {_WITH_THRESHOLDS}"
        " WHERE r.company IN (SELECT company FROM companies) AND review_at <= {now}"
        f" AND review_at <= {{now}} - {_threshold('overdue_minutes')} * {_MINUTE}"
    ),
    "retention_failing": (
        "SELECT company, 'retention', NULL, failed FROM retention_runs AS r WHERE failed IS NOT NULL"
    ),
    "webhook_failing": (
        f"SELECT r.company, id, NULL, failing_since FROM webhooks {_WITH_THRESHOLDS}"
        f" WHERE failures >= {_threshold('webhook_failures')}"
    ),
}
_WAKING_IDLY = (
    f"SELECT r.company, id, idle_wakes, {_threshold('loop_wakes')}, {_LOOP_WINDOW} {_AGENTS}"
    f" AND last_seen > {{now}} - {_LOOP_WINDOW} AND idle_wakes IS NOT NULL"
    " AND status IN ('running', 'sleeping', 'error')"
)
_ANNOUNCED = "SELECT company, kind, id, agent, since FROM troubles AS r WHERE TRUE"

_decode_wakes = msgspec.json.Decoder(list[int]).decode


def announced(reader: Reader) -> dict[Key, Trouble]:
    return {row[:3]: Trouble(*row) for row in _rows(reader, _ANNOUNCED)}


def current(reader: Reader, known: dict[Key, Trouble]) -> dict[Key, Trouble]:
    """`known` are those that have been announced, which keep the time that they began."""
    found = [
        Trouble(company, kind, *rest)
        for kind, statement in _FOUND_BY.items()
        for company, *rest in _rows(reader, statement)
    ]
    return {one[:3]: known.get(one[:3], one) for one in (*found, *_looping(reader, known))}


def _looping(reader: Reader, known: dict[Key, Trouble]) -> Iterator[Trouble]:
    now = to_millis(reader.now)
    for company, id, wakes, enough, window in _rows(reader, _WAKING_IDLY):
        recent = [wake for wake in _decode_wakes(wakes) if wake > now - window]
        # It ends with work or a quiet window. Or a pace near the threshold would enter again and again.
        if len(recent) >= (1 if (company, "agent_looping", id) in known else enough):
            yield Trouble(company, "agent_looping", id, id, min(recent))


def _rows(reader: Reader, statement: str) -> list[Any]:
    now = [to_millis(reader.now)] * statement.count("{now}")
    statement = statement.replace("{now}", "CAST(? AS BIGINT)")
    if reader.company == INSTALL:
        return reader.sql(statement, now)
    return reader.sql(f"{statement} AND r.company = ?", [*now, reader.company])
