"""Counts and costs over HTTP, with the two main totals checked against a plain scan."""

from bench.harness import Bench
from bench.totals import COST_BY_AGENT, COUNT_BY_DAY, STATS, Totals

REQUESTS: dict[str, dict[str, object]] = {
    "Count by day and category": COUNT_BY_DAY,
    "Cost by agent": COST_BY_AGENT,
    "Cost by model, last 30 days": {"by": "model", "sort": "cost", "q": "since:30d"},
    "Dearest tasks": {"by": "task", "sort": "cost"},
    "One agent by day": {"interval": "day", "q": "agent:designer", "limit": 1000},
    "Failures by agent": {"by": "agent", "q": "status:failed"},
    "The last day by hour": {"interval": "hour", "q": "category:task,approval,budget since:1d"},
    "A common word by day": {"interval": "day", "q": "the", "limit": 1000},
}


def run(bench: Bench) -> None:
    expected = Totals.scan(bench.workload)
    with bench.serve() as server:
        actual = Totals.ask(server.api)
        bench.results.check("count by day and category", actual.counts, expected.counts)
        bench.results.check("cost by agent", actual.costs, expected.costs)
        for name, parameters in REQUESTS.items():
            bench.results.latency(name, server.api.time(STATS, **parameters))
