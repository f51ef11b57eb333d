"""Reads the values of `since`, `until` and `tz`."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from wakelog.model.problems import BadInput
from wakelog.model.times import EPOCH, MILLISECOND

_AGO = re.compile(r"([0-9]{1,9})([mhdw])")
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DAYS_BACK = {"today": 0, "yesterday": 1}
_BARE_DATE = re.compile(r"\d{4}-?\d\d-?\d\d|\d{4}-?W\d\d-?\d?")


def zone_named(name: str | None) -> tzinfo:
    if not name:
        return UTC
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BadInput(f"tz: {name[:60]!r} is not a time zone. Use a name such as Europe/Zurich.") from None


def start_of(day: date, zone: tzinfo) -> datetime:
    return datetime.combine(day, time(), zone)


def bound(text: str, now: datetime, zone: tzinfo, *, past_whole_day: bool) -> int:
    """The first millisecond at or after `text`. Raises ValueError or OverflowError if it is no time."""
    if ago := _AGO.fullmatch(text.lower()):
        moment = now - timedelta(**{_UNITS[ago[2]]: int(ago[1])})
    elif (day := _day(text, now, zone)) is not None:
        moment = start_of(day + timedelta(days=past_whole_day) if day < date.max else day, zone)
    else:
        moment = datetime.fromisoformat(text.upper())
        moment = moment.replace(tzinfo=moment.tzinfo or zone)
    return -((EPOCH - moment) // MILLISECOND)


def _day(text: str, now: datetime, zone: tzinfo) -> date | None:
    if text.lower() in _DAYS_BACK:
        return now.astimezone(zone).date() - timedelta(days=_DAYS_BACK[text.lower()])
    return date.fromisoformat(text) if _BARE_DATE.fullmatch(text) else None
