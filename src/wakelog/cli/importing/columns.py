"""Which field of an event a heading or a JSON key stands for, however it is spelled."""

import re
from functools import lru_cache

from wakelog.model.events import Event, Report, Usage

READ_ONLY = frozenset(Event.__struct_fields__) - frozenset(Report.__struct_fields__)
"""What reading adds. An export has them, and the server ignores them."""

OTHER_NAMES = {
    "id": "event_id",
    "time": "timestamp datetime date_time created_at occurred_at event_time",
    "date": "",
    "type": "event",
    "event_type": "",
    "agent": "agent_id assistant_id",
    "agent_name": "assistant_name",
    "agent_status": "assistant_status",
    "team": "team_id",
    "task": "task_id",
    "run": "run_id",
    "note": "notes message",
    "trigger": "trigger_type",
    "payload": "trigger_detail",
    "conversation": "conversation_id chat_session_id",
    "actor.kind": "actor_type",
    "actor.id": "",
    "subject.kind": "subject_type",
    "subject.id": "",
    "usage.cost_usd": "cost cost_usd",
    **{f"usage.{name}": name for name in Usage.__struct_fields__ if name != "cost_usd"},
}

_PAYLOAD_PATH = re.compile(r"\s*payload\.(.+?)\s*", re.IGNORECASE | re.DOTALL)
_QUANTITY = re.compile(
    r"(?:^|[\W_])(?:amount|price|total|count|quantity|duration|tokens|usd|ms|seconds)\W?$",
    re.IGNORECASE,
)
_WITH_UNIT = re.compile(r"(.*?)\s*[(\[]([^()\[\]]*)[)\]]\s*")


@lru_cache(maxsize=4096)
def letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


_FIELDS = {letters(field): field for field in Event.__struct_fields__} | {
    letters(name): field for field, others in OTHER_NAMES.items() for name in (field, *others.split())
}


@lru_cache(maxsize=4096)
def field_for(name: str) -> str | None:
    """A dotted path, such as `usage.cost_usd` for `Cost (USD)`. None if the name is not one of ours."""
    if path := _PAYLOAD_PATH.fullmatch(name):
        return f"payload.{path[1]}"
    if len(name) > 80 or "{" in name:
        return None
    if field := _FIELDS.get(letters(name)):
        return field
    timed = _WITH_UNIT.fullmatch(name)
    return field if timed and (field := _FIELDS.get(letters(timed[1]))) in ("time", "date") else None


@lru_cache(maxsize=4096)
def is_quantity(name: str) -> bool:
    """Under `amount_usd`, 1,200 is a number. Under `version` or `phone` it may not be."""
    return _QUANTITY.search(name) is not None


def zone_in(name: str) -> str | None:
    """The zone that a heading such as `Time (Europe/Zurich)` states."""
    timed = _WITH_UNIT.fullmatch(name)
    return timed[2].strip() if timed else None
