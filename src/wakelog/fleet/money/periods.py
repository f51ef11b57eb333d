"""A budget's days, weeks and months. They are in UTC, and a week starts on Monday."""

from datetime import UTC, datetime, timedelta

from wakelog.model.budgets import Period

_LONG_ENOUGH = {"day": timedelta(days=1), "week": timedelta(days=7), "month": timedelta(days=31)}


def period_start(period: Period, moment: datetime) -> datetime:
    day = moment.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    return day - timedelta(days={"day": 0, "week": day.weekday(), "month": day.day - 1}[period])


def period_end(period: Period, moment: datetime) -> datetime:
    return period_start(period, period_start(period, moment) + _LONG_ENOUGH[period])
