"""The Spend pages over the whole history, and what 500 budgets and pricing on arrival cost ingest."""

import re
import statistics
from decimal import Decimal
from itertools import cycle, islice
from urllib.parse import quote

from bench.fleet import Event
from bench.harness import Bench
from bench.server import Server
from bench.totals import Totals
from wakelog.web.formats import money

BUDGETS = 500
ROUNDS = 5
MOST_A_ROUND = 20_000
LIMITED_TO = 10
PUBLIC_MODELS = {"large": "claude-opus-4-1", "medium": "gpt-4o", "small": "gpt-4o-mini"}
PAGES = {
    "Spend, 30 days": {},
    "Spend, 24 hours": {"range": "24h"},
    "Spend, 90 days": {"range": "90d"},
    "Spend, 90 days by model": {"range": "90d", "by": "model"},
}


def run(bench: Bench) -> None:
    with bench.serve() as plain, bench.serve() as budgeted:
        agents = budgeted.api.get("/api/v1/agents", limit=1000)["items"]
        set_budgets(budgeted, agents)
        time_pages(bench, budgeted, [agent["id"] for agent in agents])
        compare_ingest(bench, plain, budgeted)


def set_budgets(server: Server, agents: list[Event]) -> None:
    """The company's, each team's, and agents' for the rest. None is ever reached."""
    teams = [{"team": team} for team in sorted({agent["team"] for agent in agents if agent["team"]})]
    scopes = [{}, *teams, *islice(cycle({"agent": agent["id"]} for agent in agents), BUDGETS)]
    for scope in scopes[:BUDGETS]:
        server.api.post("/api/v1/budgets", {"limit_usd": 10**7, **scope})


def time_pages(bench: Bench, server: Server, agents: list[str]) -> None:
    results, browser = bench.results, server.sign_in()
    shown = re.search(r"\$[\d,.]+", browser.request("GET", "/spend?range=90d").decode())
    spent = sum(Totals.scan(bench.workload).costs.values(), Decimal(0))
    results.check("the total on the Spend page", shown and shown[0], money(spent))
    browser.headers["Cookie"] += f"; tz={quote('America/New_York', safe='')}"
    for name, parameters in PAGES.items():
        results.latency(name, browser.time("/spend", **parameters), under=100)
    results.latency(f"The list of {BUDGETS} budgets", browser.time("/spend/budgets"), under=100)

    email = "limited@example.com"
    member = server.api.post("/api/v1/members", {"email": email, "name": "Limited", "role": "member"})
    busiest = server.api.get("/api/v1/stats", by="agent", sort="cost", limit=LIMITED_TO)["items"]
    chosen = [total["key"] for total in busiest if total["key"] in agents]
    server.api.request("PATCH", f"/api/v1/members/{member['id']}", {"agents": chosen})
    name = f"Spend, 30 days, limited to the {LIMITED_TO} dearest agents"
    results.latency(name, server.sign_in(email).time("/spend"), under=100)


def compare_ingest(bench: Bench, plain: Server, budgeted: Server) -> None:
    """In turns, so that a busy moment does not fall on one side only."""
    count = min(bench.workload.count, MOST_A_ROUND)
    with_budgets, with_pricing = [], []
    for number in range(ROUNDS):
        events = bench.workload.fresh(count, variant=10 + number)
        costless = [without_cost(event) for event in bench.workload.fresh(count, variant=20 + number)]
        rate = plain.ingest(events)
        with_budgets.append(1 - budgeted.ingest(events) / rate)
        with_pricing.append(1 - plain.ingest(costless) / rate)
    note = f"median of {ROUNDS} rounds of {count:,} events"
    for cause, slowdowns in ((f"{BUDGETS} budgets", with_budgets), ("pricing all usage", with_pricing)):
        bench.results.add(
            f"Ingest slowed by {cause}", 100 * statistics.median(slowdowns), "%", under=15, note=note
        )


def without_cost(event: Event) -> Event:
    if usage := event.get("usage"):
        del usage["cost_usd"]
        usage["model"] = PUBLIC_MODELS[usage["model"]]
    return event
