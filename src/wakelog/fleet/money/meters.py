"""Counts spend against budgets as it arrives, and writes each breach in that same commit."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from datetime import datetime
from decimal import Decimal
from typing import Any, get_args

from sqlalchemy import Row

from wakelog.fleet.money.coverage import COMPANY, agent_and_team, enforce, scopes_of
from wakelog.fleet.money.periods import period_end
from wakelog.model.budgets import Breach, BudgetAction, BudgetHold, Period
from wakelog.model.events import Event, Subject
from wakelog.model.times import timestamp, to_millis
from wakelog.storage.schema.money import budgets
from wakelog.storage.transaction import Transaction

LINES = (Decimal("0.8"), Decimal(1), Decimal("1.5"))
BREACHES: tuple[Breach, ...] = get_args(Breach)
HOLDS: tuple[BudgetHold | None, ...] = (None, None, "paused", "stopped")

_NOTHING = Decimal(0)
_COVERING = """
    SELECT scope, id, spent_usd, limit_usd, topped_up_usd, level, period_end FROM budgets
    WHERE company = ? AND scope {among}
"""


@dataclass
class Meter:
    """A budget's row, while it changes."""

    scope: str
    id: str
    limit_usd: Decimal
    period: Period
    action: BudgetAction
    period_end: datetime
    top_ups: dict[str, str]
    spent_usd: Decimal = _NOTHING
    topped_up_usd: Decimal = _NOTHING
    level: int = 0
    breaches: int = 0
    hold: BudgetHold | None = None

    @classmethod
    def of(cls, row: Row[Any], now: datetime) -> "Meter":
        """In the period that holds `now`, even if the sweeper has not got to it yet."""
        meter = cls(*(getattr(row, name) for name in _COLUMNS))
        if meter.period_end <= now:
            meter.start_period(now)
        return meter

    @property
    def allowance(self) -> Decimal:
        return self.limit_usd + self.topped_up_usd

    def start_period(self, now: datetime) -> None:
        self.period_end = period_end(self.period, now)
        self.spent_usd = self.topped_up_usd = _NOTHING
        self.top_ups, self.level, self.breaches, self.hold = {}, 0, 0, None

    def assess(self, tx: Transaction, cause: Event | None = None) -> None:
        """Records each line that the spend has newly reached."""
        reached = level_of(self.spent_usd, self.allowance)
        self.hold = HOLDS[reached] if self.action == "pause" else None
        for line in range(self.level, reached):
            if line >= self.breaches:
                self.record(tx, f"budget.{BREACHES[line]}_breach", cause)
            elif line == reached - 1 and HOLDS[reached]:
                # A breach is written once a period, but using up a top-up must not pass in silence.
                self.record(tx, "budget.exhausted", cause)
        self.level, self.breaches = reached, max(reached, self.breaches)

    def record(self, tx: Transaction, type: str, cause: Event | None = None, **report: Any) -> None:
        # A team's or the company's totals name no agent, or those limited to that agent would see them.
        agent, team = agent_and_team(self.scope)
        payload = {
            "budget": self.id,
            "period": self.period,
            "period_end": timestamp(self.period_end),
            "action": self.action,
            "limit_usd": float(self.allowance),
            "spent_usd": float(self.spent_usd),
        }
        if cause is not None:
            payload |= {"event": cause.id, "spent_by": cause.agent}
            report |= {"task": cause.task, "task_title": cause.task_title, "run": cause.run}
        payload |= report.pop("payload", {})
        tx.record(type, agent=agent, team=team, subject=self._subject(tx), payload=payload, **report)

    def save(self, tx: Transaction) -> None:
        tx.put(budgets, **dict(zip(_COLUMNS, astuple(self), strict=True)))
        tx.signal("budgets", agent_and_team(self.scope)[0] or "")

    def _subject(self, tx: Transaction) -> Subject:
        kind, _, id = self.scope.partition(":")
        if self.scope == COMPANY:
            id = tx.sql("SELECT id FROM companies WHERE company = ?", [tx.company])[0][0]
        return Subject(kind, id)


_COLUMNS = [field.name for field in fields(Meter)]


def level_of(spent: Decimal, allowance: Decimal) -> int:
    return sum(spent >= allowance * line for line in LINES)


def count_spend(tx: Transaction, events: list[Event]) -> None:
    """Two statements a batch, unless a line is crossed or a period has ended."""
    charged: defaultdict[str, list[tuple[Decimal, Event]]] = defaultdict(list)
    for event in events:
        if event.usage is not None and (cost := event.usage.cost_usd) and not event.imported:
            for scope in scopes_of(event.agent, event.team):
                charged[scope].append((cost, event))
    if not charged:
        return
    quiet, eventful = [], []
    for scope, id, before, limit, extra, level, end in tx.sql_among(_COVERING, [tx.company], charged):
        spent = sum([cost for cost, _ in charged[scope]], Decimal(before))
        if end > to_millis(tx.now) and level_of(spent, Decimal(limit) + Decimal(extra)) == level:
            quiet.append((f"{spent:f}", scope, id))
        else:
            eventful.append(id)
    tx.update_many("budgets", ["spent_usd"], ["scope", "id"], quiet)
    if eventful:
        _count_one_by_one(tx, tx.all(tx.select(budgets, budgets.c.id.in_(eventful))), charged)


def roll_over(tx: Transaction, rows: Sequence[Row[Any]]) -> None:
    _count_one_by_one(tx, rows, {})


def _count_one_by_one(
    tx: Transaction, rows: Sequence[Row[Any]], charged: dict[str, list[tuple[Decimal, Event]]]
) -> None:
    changed = set()
    for row in rows:
        meter = Meter.of(row, tx.now)
        for cost, event in charged.get(meter.scope, ()):
            meter.spent_usd += cost
            meter.assess(tx, event)
        meter.save(tx)
        if meter.hold != row.hold:
            changed.add(meter.scope)
    enforce(tx, changed)
