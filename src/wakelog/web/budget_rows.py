"""Budgets as pages list them."""

from collections.abc import Sequence
from typing import NamedTuple

from wakelog.access import Caller
from wakelog.fleet.money.budgets import near_their_limit
from wakelog.model.budgets import Budget
from wakelog.storage.reader import Reader
from wakelog.web.explorer.queries import term
from wakelog.web.naming import agent_names, team_names
from wakelog.web.rendering import url

MOST_PRESSING = 4


class BudgetRow(NamedTuple):
    budget: Budget
    name: str

    @property
    def kind(self) -> str:
        return "agent" if self.budget.agent else "team" if self.budget.team else "company"

    @property
    def events(self) -> str:
        """The address of the period's usage."""
        id = self.budget.agent or self.budget.team
        since = f"since:{self.budget.period_start[:16]}Z"
        return url("/activity", q=" ".join(["is:usage", *([term(self.kind, id)] if id else []), since]))


class Pressing(NamedTuple):
    rows: list[BudgetRow]
    total: int


def budget_rows(reader: Reader, caller: Caller, budgets: Sequence[Budget]) -> list[BudgetRow]:
    agents = agent_names(reader, (one.agent for one in budgets if one.agent))
    teams = team_names(reader, (one.team for one in budgets if one.team))
    return [
        BudgetRow(
            one, agents[one.agent] if one.agent else teams[one.team] if one.team else caller.company_name
        )
        for one in budgets
    ]


def pressing(reader: Reader, caller: Caller) -> Pressing:
    near = near_their_limit(reader, caller)
    return Pressing(budget_rows(reader, caller, near[:MOST_PRESSING]), len(near))
