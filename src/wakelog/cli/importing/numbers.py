"""Costs and counts as people and spreadsheets spell them."""

import re
import unicodedata
from decimal import Decimal

from wakelog.cli.importing.conventions import Convention, DecimalMark
from wakelog.cli.importing.rows import Unreadable, quoted

_DECORATION = re.compile(r"[\s'’_]|^\+|US\$|USD|\$", re.IGNORECASE)
_SPELLINGS = {
    mark: re.compile(
        rf"-?(?:[1-9]\d{{0,2}}(?:\{group}\d{{2,3}})*\{group}\d{{3}}|\d+|(?=\{point}\d))(?:\{point}\d*)?(?:[eE][+-]?\d{{1,2}})?"
    )
    for mark, point, group in ((DecimalMark.POINT, ".", ","), (DecimalMark.COMMA, ",", "."))
}


def is_amount(text: str) -> bool:
    return bool(_readings(text))


def mark_shown_by(text: str) -> DecimalMark | None:
    readings = _readings(text)
    return next(iter(readings)) if len(readings) == 1 else None


def read_amount(text: str, mark: Convention[DecimalMark]) -> Decimal:
    readings = _readings(text)
    values = set(readings.values())
    if not values:
        raise Unreadable(f"{quoted(text)} is not an amount in US dollars.")
    if len(values) == 1:
        return values.pop()
    if (settled := mark.settle()) is None:
        raise Unreadable(
            f"{quoted(text)} could be {min(values)} or {max(values)}. "
            "Say which with --decimal point or --decimal comma."
        )
    return readings[settled]


def read_count(text: str) -> int:
    """`1,200` and `1.200` are both 1200: a count has no fraction."""
    whole = [value for value in _readings(text).values() if value == int(value)]
    if not whole:
        raise Unreadable(f"{quoted(text)} is not a whole number.")
    return int(max(whole))


def _readings(text: str) -> dict[DecimalMark, Decimal]:
    digits = _DECORATION.sub("", unicodedata.normalize("NFKC", text))
    plain = {
        DecimalMark.POINT: digits.replace(",", ""),
        DecimalMark.COMMA: digits.replace(".", "").replace(",", "."),
    }
    fitting = (
        mark for mark, spelling in _SPELLINGS.items() if len(digits) < 60 and spelling.fullmatch(digits)
    )
    return {mark: Decimal(plain[mark]) for mark in fitting}
