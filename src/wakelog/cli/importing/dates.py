"""Times as people and spreadsheets spell them."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache

from wakelog.cli.importing.conventions import Convention, DateOrder
from wakelog.cli.importing.rows import Unreadable, quoted
from wakelog.model.problems import BadInput
from wakelog.model.times import EPOCH, MILLISECOND
from wakelog.query.moments import zone_named

# Only those that mean one thing: CST, IST and BST each stand for several zones.
ZONE_HOURS = {
    "UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9,
    "KST": 9, "AEST": 10, "AEDT": 11, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip
SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
SPREADSHEET_DAYS = range(36_526, 73_051)  # the years 2000 to 2099

_NUMBER = re.compile(r"(\d+)(?:[.,](\d+))?")
_NUMERIC_DATE = re.compile(r"(?<![\d:+./-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:/-])")
_YEAR_FIRST = re.compile(r"^(\d{4}) ?[/.年] ?(\d{1,2}) ?[/.月] ?(\d{1,2})[.日]?")
# dateutil reads GMT+2 as POSIX does, two hours behind, and JavaScript adds the zone's long name.
_NOISE = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)|\s*\([^()]*\)$|\[[\w/+-]+\]$|^'")


def order_shown_by(text: str) -> DateOrder | None:
    date = _NUMERIC_DATE.search(text)
    if date is None:
        return None
    if int(date[1]) > 12 or (date[2] == "." and int(date[3]) <= 12):
        return DateOrder.DAY_FIRST
    return DateOrder.MONTH_FIRST if int(date[3]) > 12 else None


@cache
def _heading_zone(name: str) -> tzinfo | None:
    try:
        return UTC if name.upper() == "UTC" else zone_named(name)
    except BadInput:
        return None


class Dates:
    def __init__(self, zone: tzinfo | None, order: Convention[DateOrder]) -> None:
        self._zone = zone
        self._order = order
        self.taken_as_utc = 0

    def read(self, text: str, heading_zone: str | None = None) -> datetime:
        """In UTC."""
        try:
            moment = self._parse(" ".join(text.split()))
            return (moment if moment.tzinfo else self._place(moment, heading_zone)).astimezone(UTC)
        except Unreadable:
            raise
        except (ValueError, OverflowError):
            raise Unreadable(f"{quoted(text)} is not a time. Write it as 2027-01-02T09:30:00Z.") from None

    def _parse(self, text: str) -> datetime:
        if (number := _NUMBER.fullmatch(text)) and (moment := _from_number(number[1], number[2] or "0")):
            return moment
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            if number or len(text) > 100:
                raise
        plain = _YEAR_FIRST.sub(r"\1-\2-\3 ", _NOISE.sub("", text))
        return _from_words(_NUMERIC_DATE.sub(self._year_first, plain, count=1), text)

    def _year_first(self, date: re.Match[str]) -> str:
        first, second, year = int(date[1]), int(date[3]), int(date[4])
        order = self._order.given or order_shown_by(date[0]) or (first != second and self._order.settle())
        if order is None:
            raise Unreadable(
                f"{quoted(date[0])} could be day/month or month/day. "
                "Say which with --date-order day-first or --date-order month-first."
            )
        day, month = (first, second) if order is DateOrder.DAY_FIRST else (second, first)
        return datetime(year if year > 99 else 2000 + year, month, day, tzinfo=UTC).date().isoformat()

    def _place(self, moment: datetime, heading_zone: str | None) -> datetime:
        zone = (heading_zone and _heading_zone(heading_zone)) or self._zone
        if zone is None:
            if heading_zone:
                raise Unreadable(f"The heading's zone {quoted(heading_zone)} is unclear. Name it with --tz.")
            self.taken_as_utc += 1
            return moment.replace(tzinfo=UTC)
        placed = moment.replace(tzinfo=zone)
        if placed.utcoffset() != placed.replace(fold=1).utcoffset():
            raise Unreadable(f"The clocks changed in {zone} at {moment}, so that time needs its UTC offset.")
        return placed


def _from_number(whole: str, fraction: str) -> datetime | None:
    """Unix time in seconds down to nanoseconds, or a spreadsheet's count of days."""
    if len(whole) in (10, 13, 16, 19):
        return EPOCH + int((whole + fraction).ljust(13, "0")[:13]) * MILLISECOND
    if len(whole) == 14:
        return datetime.strptime(whole, "%Y%m%d%H%M%S")  # noqa: DTZ007
    if len(whole) == 5 and int(whole) in SPREADSHEET_DAYS:
        return SPREADSHEET_EPOCH + timedelta(seconds=round(float(f"{whole}.{fraction}") * 86_400))
    return None


def _from_words(text: str, original: str) -> datetime:
    from dateutil.parser import parse

    def offset(name: str | None, seconds: int | None) -> int | None:
        if seconds is None and name and name not in ZONE_HOURS:
            raise Unreadable(f"The zone in {quoted(original)} is unclear. Write an offset, such as -06:00.")
        return ZONE_HOURS[name] * 3600 if seconds is None and name else seconds

    # dateutil fills what is missing from its default, so two defaults show whether anything was.
    one, other = (parse(text, default=datetime(2000 + n, n, n), tzinfos=offset) for n in (1, 3))  # noqa: DTZ001
    if one != other:
        raise Unreadable(f"{quoted(original)} lacks its year, month or day.")
    return one
