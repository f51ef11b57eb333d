"""The two totals that are compared with other products, from a plain scan and from Wakelog."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from bench.connection import Connection
from bench.workload import Workload

STATS = "/api/v1/stats"
COUNT_BY_DAY: dict[str, object] = {"by": "category", "interval": "day", "limit": 1000}
COST_BY_AGENT: dict[str, object] = {"by": "agent", "sort": "cost", "limit": 1000}
# The server adds these to the log itself, for the import and for each key.
OWN_CATEGORIES = {"admin", "audit"}

Counts = dict[tuple[str, str], int]
Costs = dict[str, Decimal]


@dataclass(frozen=True)
class Totals:
    counts: Counts
    """By UTC day and category."""
    costs: Costs
    """By agent, for those that spent."""

    @classmethod
    def scan(cls, workload: Workload) -> "Totals":
        counts: Counter[tuple[str, str]] = Counter()
        costs: Costs = defaultdict(Decimal)
        for event in workload.events():
            counts[event["time"][:10], event["type"].partition(".")[0]] += 1
            if "usage" in event:
                costs[event["agent"]] += Decimal(str(event["usage"]["cost_usd"]))
        return cls(dict(counts), dict(costs))

    @classmethod
    def ask(cls, api: Connection) -> "Totals":
        by_day = [one for one in every_item(api, COUNT_BY_DAY) if one["key"] not in OWN_CATEGORIES]
        by_agent = {one["key"]: Decimal(one["cost_usd"]) for one in every_item(api, COST_BY_AGENT)}
        return cls(
            {(one["time"][:10], one["key"]): one["count"] for one in by_day},
            {agent: cost for agent, cost in by_agent.items() if cost},
        )


def every_item(api: Connection, parameters: dict[str, object]) -> list[Any]:
    page = api.get(STATS, **parameters)
    items = list(page["items"])
    while page["next"]:
        page = api.get(STATS, **parameters, cursor=page["next"])
        items += page["items"]
    return items
