"""Moments in their three forms: a datetime, milliseconds since 1970, and RFC 3339 text."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

Clock = Callable[[], datetime]

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)
SKEW = timedelta(minutes=1)
"""How far the clocks of two nodes may differ."""


def system_clock() -> datetime:
    now = datetime.now(UTC)
    return now.replace(microsecond=now.microsecond // 1000 * 1000)


def to_millis(moment: datetime) -> int:
    return (moment - EPOCH) // MILLISECOND


def from_millis(millis: int) -> datetime:
    return EPOCH + millis * MILLISECOND


def timestamp(moment: datetime) -> str:
    """`2027-01-02T09:30:00.250Z`: of fixed width, so these sort as text."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")[:23] + "Z"
