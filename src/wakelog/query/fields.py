"""The search fields, and what `name:value` means for each."""

import re
from collections.abc import Iterable
from datetime import datetime, tzinfo
from difflib import get_close_matches
from typing import cast

from wakelog.query import moments
from wakelog.query.tree import Compare, Field, Node, Operator, Since, any_of, negate
from wakelog.query.words import fold

FIELDS = {
    "agent": "The agent's id or name",
    "team": "The team, on either side of a delegation",
    "company": "The company's id or name",
    "actor": "Who caused it: agent, human, system or an id",
    "category": "The part of the type before the dot",
    "status": "The outcome, or else the verb",
    "type": "category.verb",
    "task": "The task's id or title",
    "run": "The run's id",
    "subject": "The id of what it concerns",
    "trigger": "What woke the agent",
    "conversation": "The conversation's id",
    "model": "The model that was used",
    "reporter": "Whose key sent it",
    "id": "The event's id",
    "cost": "Dollars spent, such as >0.5",
    "tokens": "Input plus output tokens, such as >=10000",
    "since": "At or after: 30m, 1h, 7d, 2w, today, a date or a time",
    "until": "Before, or up to the end of a date",
    "is": "audit, sensitive, archived, usage or unpriced",
}
PAYLOAD = "payload."
FLAGS = ("audit", "sensitive", "archived", "usage", "unpriced")

_COMPARISON = re.compile(r"(>=|<=|>|<)(.*)", re.DOTALL)
_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


class BadValue(Exception):
    """A field or value that means nothing. The grammar adds where it stands."""


def check_name(name: str) -> None:
    if name in FIELDS or (name.startswith(PAYLOAD) and name != PAYLOAD):
        return
    if name.rstrip(".") == "payload":
        raise BadValue("payload needs a path, as in payload.environment:production")
    stem, dot, path = name.partition(".")
    guess = _suggest(stem, [*FIELDS, "payload"], dot + path + ":")
    raise BadValue(f"Unknown field {name!r}.{guess} To search for it as text, put it in quotes")


def clause(name: str, value: str, *, quoted: bool, now: datetime, zone: tzinfo) -> Node:
    if name in ("since", "until"):
        return _time_clause(name, value, now, zone)
    if name == "is" and fold(value) not in FLAGS:
        raise BadValue(f"Unknown is:{value}.{_suggest(fold(value), FLAGS)} Use one of {', '.join(FLAGS)}")
    in_payload = name.startswith(PAYLOAD)
    comparison = None if quoted else _COMPARISON.fullmatch(value)
    if name in ("cost", "tokens") or (in_payload and comparison):
        operator, digits = comparison.groups() if comparison else ("=", value)
        if not _NUMBER.fullmatch(digits):
            raise BadValue(f"{name} compares with a number, as in {name}:>5, and {digits!r} is not one")
        return Compare(name, cast(Operator, operator), _number(digits))
    if comparison:
        raise BadValue(f"{name} cannot be compared. Only cost, tokens and payload fields can")
    if in_payload and _NUMBER.fullmatch(value):
        return any_of([Field(name, fold(value)), Compare(name, "=", _number(value))])
    if name == "reporter":
        return any_of(Field(name, kind + fold(value)) for kind in ("", "agent:", "member:", "service:"))
    return Field(name, fold(value))


def _time_clause(name: str, value: str, now: datetime, zone: tzinfo) -> Node:
    try:
        since = Since(moments.bound(value, now, zone, past_whole_day=name == "until"))
    except (ValueError, OverflowError):
        raise BadValue(
            f"{name}:{value} is not a time. Use 30m, 1h, 7d, 2w, today, 2027-01-31 or 2027-01-31T09:30Z"
        ) from None
    return since if name == "since" else negate(since)


def _number(digits: str) -> int | float:
    return int(digits) if digits.lstrip("+-").isdigit() else float(digits)


def _suggest(typed: str, known: Iterable[str], ending: str = "") -> str:
    nearest = get_close_matches(typed, list(known), n=1, cutoff=0.5)
    return f" Did you mean {nearest[0]}{ending.rstrip(':')}?" if nearest else ""
