"""Option values that need more than a type to be read."""

import re
import sys
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import msgspec

from wakelog.model import limits
from wakelog.model.problems import BadInput

_DURATION_PART = re.compile(r"([0-9]{1,6}(?:\.[0-9]+)?)([smhd])")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def duration(option: str, text: str) -> timedelta:
    """`90s`, `4h`, `1h30m`."""
    if text != "0" and (not text or _DURATION_PART.sub("", text)):
        raise BadInput(f"{option} must be a length of time, such as 90s, 30m, 4h or 2d, not {text!r}.")
    return timedelta(seconds=sum(float(n) * _SECONDS[unit] for n, unit in _DURATION_PART.findall(text)))


def json_object(option: str, text: str | None) -> dict[str, Any] | None:
    """`-` reads standard input."""
    if text is None:
        return None
    encoded = sys.stdin.buffer.read(limits.REQUEST_BYTES) if text == "-" else text
    try:
        return msgspec.json.decode(encoded, type=dict[str, Any])
    except (ValueError, RecursionError) as error:
        raise BadInput(
            f'{option} must be a JSON object, such as \'{{"version": "4.2"}}\'. {error}.'
        ) from None


def switches(on: Sequence[str] | None, off: Sequence[str] | None) -> dict[str, bool] | None:
    if both := set(on or ()) & set(off or ()):
        raise BadInput(f"{min(both)} cannot be switched both on and off.")
    return dict.fromkeys(on or (), True) | dict.fromkeys(off or (), False) or None


def changes(body: dict[str, Any]) -> dict[str, Any]:
    if not body:
        raise BadInput("No option says what to change. See --help.")
    return body
