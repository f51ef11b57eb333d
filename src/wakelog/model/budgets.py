"""A limit on what a company, a team or an agent spends in a period."""

from decimal import Decimal
from typing import Annotated, Literal

from msgspec import Meta, Struct

from wakelog.model.events import Id, Name, Timestamp

Period = Literal["day", "week", "month"]
BudgetAction = Literal["pause", "alert"]
Breach = Literal["soft", "hard", "catastrophic"]
BudgetHold = Literal["paused", "stopped"]


class NewBudget(Struct, kw_only=True, forbid_unknown_fields=True):
    """With neither `agent` nor `team`, it covers the whole company."""

    limit_usd: Decimal
    id: Id | None = None
    agent: Name | None = None
    team: Name | None = None
    period: Period = "month"
    action: BudgetAction = "pause"


class BudgetChange(Struct, kw_only=True, forbid_unknown_fields=True):
    limit_usd: Decimal | None = None
    period: Period | None = None
    action: BudgetAction | None = None


class TopUp(Struct, kw_only=True, forbid_unknown_fields=True):
    """Raises the limit until the period ends. With an `id` it is safe to repeat."""

    amount_usd: Decimal
    id: Id | None = None
    reason: Annotated[str, Meta(max_length=2_000)] | None = None


class Budget(Struct, kw_only=True):
    """`breach` and `hold` say where the spend stands now, against the limit plus the top-ups."""

    id: str
    agent: str | None
    team: str | None
    limit_usd: Decimal
    period: Period
    action: BudgetAction
    period_start: Timestamp
    period_end: Timestamp
    topped_up_usd: Decimal
    spent_usd: Decimal
    remaining_usd: Decimal
    breach: Breach | None
    hold: BudgetHold | None

    @property
    def allowance(self) -> Decimal:
        return self.limit_usd + self.topped_up_usd

    @property
    def share(self) -> Decimal:
        return self.spent_usd / self.allowance
