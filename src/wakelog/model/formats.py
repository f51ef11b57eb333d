"""How amounts and lengths of time are worded for people."""

from datetime import timedelta
from decimal import ROUND_HALF_UP, Decimal

Number = int | float | Decimal
CENT = Decimal("0.01")


def money(amount: Number | str | None) -> str:
    """`$1,204.50`. Less than a cent keeps two significant digits, so that it never reads as free."""
    if amount is None:
        return "unpriced"
    dollars = Decimal(str(amount))
    if dollars < 0:
        return f"-{money(-dollars)}"
    if 0 < dollars < CENT:
        return f"${dollars:.{1 - dollars.adjusted()}f}".rstrip("0")
    return f"${dollars.scaleb(2).to_integral_value(ROUND_HALF_UP).scaleb(-2):,.2f}"


def number(amount: Number) -> str:
    return f"{amount:,.0f}"


def compact(amount: Number) -> str:
    """`950`, `12.4K`, `3M`."""
    for size, suffix in ((10**9, "B"), (10**6, "M"), (10**3, "K")):
        if amount >= size * 0.99995:
            return f"{float(amount) / size:,.1f}".removesuffix(".0") + suffix
    return number(amount)


def plural(count: int, noun: str, nouns: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def duration(length: timedelta | int | float) -> str:
    """`850 ms`, `4.2 s`, `3 min 5 s`, `2 d 4 h`. A bare number is milliseconds."""
    seconds = length.total_seconds() if isinstance(length, timedelta) else length / 1000
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 59.95:
        return f"{seconds:.1f}".removesuffix(".0") + " s"
    parts: list[str] = []
    rest = round(seconds)
    for unit, size in (("d", 86_400), ("h", 3600), ("min", 60), ("s", 1)):
        count, rest = divmod(rest, size)
        if count or parts:
            parts.append(f"{count:,} {unit}" if count else "")
    return " ".join(parts[:2]).strip()


def sentence_case(name: str) -> str:
    """`hard_breach` becomes `Hard breach`."""
    return name[:1].upper() + name[1:].replace("_", " ")
