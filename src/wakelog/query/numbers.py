"""Spells numbers so that they sort as text, which makes any range a short list of prefixes."""

import math
import struct
import sys

from wakelog.query.tree import Operator

_DIGITS = 16
_LAST = 16**_DIGITS - 1
_SIGN = 1 << 63
_as_bytes = struct.Struct(">d").pack


def nearest_float(number: int | float) -> float:
    """Comparisons are made between doubles. Adding zero takes the sign off -0.0."""
    if abs(number) > sys.float_info.max:
        return math.inf if number > 0 else -math.inf
    return number + 0.0


def _rank(number: int | float) -> int:
    bits = int.from_bytes(_as_bytes(nearest_float(number)))
    return bits ^ _LAST if bits & _SIGN else bits | _SIGN


def spell(number: int | float) -> str:
    """Equal numbers, and only those, are spelled alike: a long integer keeps its own digits too."""
    spelling = f"{_rank(number):016x}"
    return spelling if nearest_float(number) == number else f"{spelling}x{number % (1 << 127):x}"


def range_prefixes(operator: Operator, number: int | float) -> list[str]:
    """The prefixes of exactly those spellings that are above, or below, `number`."""
    rank = _rank(number)
    low, high = {">": (rank + 1, _LAST), ">=": (rank, _LAST), "<": (0, rank - 1), "<=": (0, rank)}[operator]
    prefixes = []
    while low <= high:
        dropped = 0
        while low % 16 ** (dropped + 1) == 0 and low + 16 ** (dropped + 1) - 1 <= high:
            dropped += 1
        prefixes.append(f"{low:016x}"[: _DIGITS - dropped])
        low += 16**dropped
    return prefixes
