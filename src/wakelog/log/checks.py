"""What makes an event well formed, whoever sends it."""

import re
from datetime import datetime, timedelta
from decimal import Decimal
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

import msgspec
from msgspec.structs import replace

from wakelog.model import limits
from wakelog.model.events import Report, Usage
from wakelog.model.problems import BadInput
from wakelog.model.redaction import redact
from wakelog.model.times import EPOCH

MOST_AHEAD = timedelta(minutes=5)
MOST_COST = Decimal(1_000_000)
COST_PLACES = 12

_TYPE = re.compile(r"([a-z0-9][a-z0-9_-]*)\.([a-z0-9_-]+(?:\.[a-z0-9_-]+)*)")
_UNKNOWN_FIELD = re.compile(r"Object contains unknown field `(.*)`", re.DOTALL)
_TOO_DEEP = f"The event is nested more than {limits.EVENT_DEPTH} deep."
_HINTS = {
    "time": " Write it like 2027-01-02T09:30:00Z.",
    "actor": ' Write it like {"kind": "human", "id": "operator-3"}.',
    "actor.kind": " It takes: agent, human, system.",
    "subject": ' Write it like {"kind": "order", "id": "5521"}.',
    "usage": f" It takes: {', '.join(Usage.__struct_fields__)}.",
}


class Exported(Report, kw_only=True):
    """A line of an export. Its read-only fields are accepted and ignored."""

    seq: Any = None
    received: Any = None
    category: Any = None
    reporter: Any = None
    audit: Any = None
    archived: Any = None
    imported: Any = None
    erased: Any = None


_decode_report = msgspec.json.Decoder(Report).decode
_decode_exported = msgspec.json.Decoder(Exported).decode


def read_report(json: bytes, now: datetime, *, importing: bool) -> Report:
    """The event without its secrets. Raises BadInput, naming the cause."""
    if len(json) > limits.EVENT_BYTES:
        raise BadInput(f"The event has {len(json):,} bytes. The limit is {limits.EVENT_BYTES // 1024} KiB.")
    try:
        report = _decode_exported(json) if importing else _decode_report(json)
    except msgspec.ValidationError as error:
        raise BadInput(_explain(str(error))) from None
    except msgspec.DecodeError as error:
        raise BadInput(_explain_malformed(json, str(error))) from None
    except UnicodeError:
        raise BadInput("The event is not valid UTF-8.") from None
    except RecursionError:
        raise BadInput(_TOO_DEEP) from None
    brackets = json.count(b"{") + json.count(b"[")
    if brackets > limits.EVENT_DEPTH and _is_deeper(report.payload, limits.EVENT_DEPTH - 1):
        raise BadInput(_TOO_DEEP)
    if b"\\u0000" in json:
        refuse_nul(report)
    if report.time is not None and not EPOCH <= report.time <= now + MOST_AHEAD:
        cause = "before 1970" if report.time < EPOCH else "more than 5 minutes ahead of the server's clock"
        raise BadInput(f"time is {cause}.")
    if report.usage is not None:
        report.usage = _checked_usage(report.usage)
    clean = redact(report)
    if clean.id != report.id:
        raise BadInput("id holds a secret, which would be stored with it. Use another id.")
    return clean


@lru_cache(maxsize=1024)
def category_and_verb(type: str) -> tuple[str, str]:
    if not (parts := _TYPE.fullmatch(type)):
        raise BadInput(f"type must be category.verb in lower case, such as task.started, and not {type!r}.")
    return parts[1], parts[2]


def refuse_nul(report: Report) -> None:
    labels = {name: getattr(report, name) for name in ("id", "status", "agent", "team", "task", "run")}
    labels |= {"trigger": report.trigger, "conversation": report.conversation}
    labels |= {"actor": report.actor and report.actor.id, "usage.model": report.usage and report.usage.model}
    for name, label in labels.items():
        if label and "\0" in label:
            raise BadInput(f"{name} holds a NUL character.")


def plain_cost(cost: Decimal) -> Decimal:
    """One spelling for each amount, without the noise that floats leave in far places."""
    return Decimal(f"{round(cost, COST_PLACES).normalize():f}").copy_abs()


def _checked_usage(usage: Usage) -> Usage:
    if (usage.cached_tokens or 0) > (usage.input_tokens or 0):
        raise BadInput("usage.cached_tokens is more than usage.input_tokens, which includes them.")
    if (cost := usage.cost_usd) is None:
        return usage
    if not cost.is_finite() or not 0 <= cost <= MOST_COST:
        raise BadInput(f"usage.cost_usd must be a number from 0 to {MOST_COST:,}.")
    return replace(usage, cost_usd=plain_cost(cost))


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inside = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(each, levels - 1) for each in inside)


def _explain(error: str) -> str:
    cause, _, place = error.rpartition(" - at `$.") if " - at `$." in error else (error, "", "")
    if place:
        place = place.rstrip("`")
        return f"{place}: {cause}.{_HINTS.get(place, '')}"
    if unknown := _UNKNOWN_FIELD.fullmatch(cause):
        nearest = get_close_matches(unknown[1][:64], Report.__struct_fields__, n=1)
        hint = f"Did you mean `{nearest[0]}`?" if nearest else "Put fields of your own in `payload`."
        return f"Unknown field `{unknown[1]}`. {hint}"
    return f"{cause}."


def _explain_malformed(json: bytes, error: str) -> str:
    if "surrogate" in error or (re.search(rb"\\ud[89ab]..(?!\\ud[c-f])", json, re.IGNORECASE)):
        return "The event's text holds half of a surrogate pair, which is not a character."
    hint = (
        " For one event a line, send Content-Type: application/x-ndjson." if "trailing char" in error else ""
    )
    return f"{error}.{hint}"
