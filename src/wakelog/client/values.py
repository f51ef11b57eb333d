"""Turns any Python value into plain JSON, so that an odd value costs no event and hides no secret."""

import dataclasses
import math
from collections import deque
from collections.abc import Mapping, Set
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from typing import Any

import msgspec

from wakelog.model import limits


def plain(value: Any, inside: tuple[int, ...] = ()) -> Any:
    kind = type(value)
    if kind is str:
        return value if value.isascii() and "\0" not in value else _whole_characters(value)
    if kind is bool or value is None or (kind is int and value.bit_length() < 4096):
        return value
    if kind is float:
        return value if math.isfinite(value) else str(value)
    if kind is Decimal:
        return value if value.is_finite() else str(value)
    if id(value) in inside:
        return "[circular]"
    if len(inside) >= limits.EVENT_DEPTH - 1:
        return "[nested too deep]"
    try:
        if kind is dict:
            inside = (*inside, id(value))
            return {_name(name): plain(member, inside) for name, member in value.items()}
        if kind is list:
            inside = (*inside, id(value))
            return [plain(item, inside) for item in value]
        return plain(_simpler(value), (*inside, id(value)))
    except Exception:
        return f"[unreadable {kind.__name__}]"


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def seconds(span: timedelta | float) -> float:
    return span.total_seconds() if isinstance(span, timedelta) else span


def _whole_characters(text: str) -> str:
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")


def _name(key: Any) -> str:
    name = plain(key)
    return name if type(name) is str else str(name)


def _simpler(value: Any) -> Any:
    match value:
        case Enum():
            return value.value
        case Mapping():
            return dict(value.items())
        case list() | tuple() | Set() | deque():
            return list(value)
        case bytes() | bytearray() | memoryview():
            return bytes(value).decode(errors="backslashreplace")
        case Integral():
            return int(value) if int(value).bit_length() < 4096 else hex(value)
        case Real():
            return float(value)
        case date() | time():
            return value.isoformat()
        case timedelta():
            return value.total_seconds()
        case BaseException():
            return f"{type(value).__name__}: {value}".removesuffix(": ")
        case msgspec.Struct():
            return {name: item for name, item in msgspec.structs.asdict(value).items() if item is not None}
        case type():
            return str(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.repr}
    if hasattr(value, "model_dump"):
        return value.model_dump()
    return str(value)[:]
