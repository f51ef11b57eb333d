"""Turns a row's named values into the fields of an event."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import msgspec

from wakelog.cli.importing.columns import READ_ONLY, field_for, is_quantity, zone_in
from wakelog.cli.importing.conventions import Convention, DecimalMark
from wakelog.cli.importing.dates import Dates
from wakelog.cli.importing.numbers import is_amount, read_amount, read_count
from wakelog.cli.importing.rows import Unreadable, quoted
from wakelog.model.events import encode

IGNORED = (READ_ONLY - {"erased"}) | {"agent_status"}
COUNTS = {"wake_cycle", "usage.input_tokens", "usage.cached_tokens", "usage.output_tokens"}
OBJECTS = {"actor", "subject", "usage"}
LOWER_CASE = {"type", "event_type", "actor.kind"}
YES, NO = {"true", "yes", "y", "1", "x"}, {"false", "no", "n", "0"}
NOTHING = {"null", "NULL", "None", "N/A", "n/a", "#N/A", "NA", "NaN", "nan", "\\N", "-"}

decode = msgspec.json.Decoder(float_hook=Decimal).decode


class Fields:
    def __init__(self, dates: Dates, decimal_mark: Convention[DecimalMark]) -> None:
        self._dates = dates
        self._decimal_mark = decimal_mark
        self.put_in_payload: dict[str, None] = {}
        self.agent_names: dict[str, str] = {}

    def of(self, values: Mapping[str, Any], *, from_table: bool) -> dict[str, Any]:
        """A table's own columns go into the payload. In JSON, an unknown key is a mistake."""
        event: dict[str, Any] = {}
        for name in values:
            if field_for(name) is None:
                if not from_table:
                    raise Unreadable(f"An event has no field {quoted(name)}. Put your own data in `payload`.")
                self.put_in_payload[name] = None
        named = by_field(values, from_table=from_table)
        for field, (name, value) in _with_date_joined(named).items():
            try:
                _put(event, field, self._value(field, name, value, from_table))
            except Unreadable as error:
                raise Unreadable(f"{name}: {error}") from None
        if called := event.pop("agent_name", None):
            self.agent_names.setdefault(str(event.setdefault("agent", called)), str(called))
        return _with_type(_with_actor(event))

    def _value(self, field: str, name: str, value: Any, from_table: bool) -> Any:
        if field.startswith("payload."):
            return self._cell(name, value) if from_table else value
        if isinstance(value, dict | list):
            return value
        text = str(value).strip()
        if field == "time":
            return self._dates.read(text, zone_in(name))
        if field in COUNTS:
            return read_count(text)
        if field == "usage.cost_usd":
            return read_amount(text, self._decimal_mark) if isinstance(value, str) else value
        if field == "sensitive":
            return _flag(text)
        if field == "erased":
            return _flag(text) or None
        if field == "payload":
            return _object(text)
        if field in LOWER_CASE:
            return text.lower()
        return value if isinstance(value, str) and (field == "note" or not from_table) else text

    def _cell(self, name: str, cell: str) -> Any:
        if is_quantity(name) and is_amount(cell):
            amount = read_amount(cell, self._decimal_mark)
            return int(amount) if amount == int(amount) else amount
        return _scalar(cell)


def by_field(values: Mapping[str, Any], *, from_table: bool) -> dict[str, tuple[str, Any]]:
    """The name and value that each dotted field has in this row, if it has one."""
    named: dict[str, tuple[str, Any]] = {}
    for name, value in values.items():
        field = field_for(name) or f"payload.{name}"
        if field in IGNORED or _is_empty(field, value, from_table):
            continue
        for path, part in _parts(field, value):
            if path in named and named[path][1] != part:
                raise Unreadable(
                    f"{quoted(named[path][0])} and {quoted(name)} both give the {path}. Remove one."
                )
            named[path] = (name if path == field else path, part)
    return named


def _is_empty(field: str, value: Any, from_table: bool) -> bool:
    if field.startswith("payload.") and not from_table:
        return False
    if not isinstance(value, str):
        return value is None
    is_prose = field == "note" or (field.startswith("payload.") and not is_quantity(field))
    return not value.strip() or (from_table and not is_prose and value.strip() in NOTHING)


def _parts(field: str, value: Any) -> list[tuple[str, Any]]:
    if field not in OBJECTS:
        return [(field, value)]
    if isinstance(value, str):
        if value.lstrip().startswith("{"):
            value = _object(value)
        elif field != "usage":
            kind, colon, id = value.partition(":")
            value = {"kind": kind, "id": id} if colon else {"id": value}
    if not isinstance(value, dict):
        raise Unreadable(f"The {field} must be a JSON object, not {quoted(value)}.")
    paths = ((f"{field}.{name}", part) for name, part in value.items() if part is not None)
    return [(field_for(path) or path, part) for path, part in paths]


def _with_date_joined(named: dict[str, tuple[str, Any]]) -> dict[str, tuple[str, Any]]:
    """A sheet may have the day in one column and the time of day in another."""
    if "date" in named:
        name, day = named.pop("date")
        if "time" not in named:
            named["time"] = (name, day)
        elif re.match(r"\s*\d{1,2}:\d\d", str(named["time"][1])):
            named["time"] = (named["time"][0], f"{day} {named['time'][1]}")
    return named


def _with_type(event: dict[str, Any]) -> dict[str, Any]:
    """The All activity download names only the verb of each lifecycle event, and no actor."""
    verb = event.pop("event_type", None)
    if verb is None or "type" in event:
        return event
    if "." in verb:
        return event | {"type": verb}
    actor = {"actor": {"kind": "agent", "id": event["agent"]}} if "agent" in event else {}
    return actor | event | {"type": f"lifecycle.{verb}", "payload": event.get("payload") or None}


def _with_actor(event: dict[str, Any]) -> dict[str, Any]:
    actor = event.get("actor")
    if actor and "kind" not in actor:
        if actor.get("id") != event.get("agent"):
            raise Unreadable(
                f"Is the actor {quoted(actor.get('id'))} a human, an agent or the system? "
                "Write it as human:NAME, or add an actor_kind column."
            )
        actor["kind"] = "agent"
    return event


def _put(event: dict[str, Any], path: str, value: Any) -> None:
    name, _, rest = path.partition(".")
    if name not in event:
        event[name] = {} if rest else value
        if not rest:
            return
    if rest and isinstance(event[name], dict):
        _put(event[name], rest, value)
    elif isinstance(event[name], dict) and isinstance(value, dict) and not value.keys() & event[name].keys():
        event[name].update(value)
    elif event[name] != value:
        raise Unreadable(f"Two columns both give {quoted(name)}. Remove one.")


def _flag(text: str) -> bool:
    if text.lower() not in YES | NO:
        raise Unreadable(f"{quoted(text)} is neither true nor false.")
    return text.lower() in YES


def _object(text: str) -> dict[str, Any]:
    try:
        value = decode(text)
    except msgspec.DecodeError:
        value = None
    if not isinstance(value, dict):
        raise Unreadable(f"{quoted(text)} is not a JSON object.")
    return value


def _scalar(cell: str) -> Any:
    """A number or other JSON only where nothing is lost by it: `480`, but not `007` or `1e5`."""
    text = cell.strip()
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        value = msgspec.json.decode(text)
    except msgspec.DecodeError:
        return text
    exact = isinstance(value, int | float) and encode(value).decode() == text and abs(value) < 2**53
    return value if exact or isinstance(value, dict | list) else text
