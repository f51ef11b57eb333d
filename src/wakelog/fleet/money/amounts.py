"""Sums of money that people and agents type."""

from decimal import Decimal

from wakelog.log.checks import plain_cost
from wakelog.model.problems import BadInput

MOST_DOLLARS = Decimal(1_000_000_000)


def checked_amount(amount: Decimal, field: str, *, free: bool = False) -> Decimal:
    if amount.is_finite() and 0 <= amount <= MOST_DOLLARS and ((plain := plain_cost(amount)) or free):
        return plain
    least = "from 0" if free else "above 0 and up"
    raise BadInput(f"{field} must be a number {least} to {MOST_DOLLARS:,}.")
