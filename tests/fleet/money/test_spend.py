import html
import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from urllib.parse import parse_qs, urlsplit
from zoneinfo import ZoneInfo

import pytest

from bench import fleet
from tests.support.retention import aged, sign_off
from wakelog.fleet.money import spend
from wakelog.web.formats import money
from wakelog.web.spending import Span

LIMITED_TO = ["designer", "tester"]


@pytest.fixture
def used(site, company):
    """Past one block of rollups, with tasks and runs that several events and agents share."""
    events = list(fleet.history(2500, 7, 12, 40, site.clock()))
    with_usage = [event for event in events if "usage" in event]
    for number, event in enumerate(with_usage):
        event |= {"task": f"task {number % 23}", "run": f"run/{number % 31}"}
        if number % 20 == 0:
            event["usage"] = {"input_tokens": 7}
        if number % 9 == 0:
            del event["agent"], event["team"]
    company.service.report(*events)
    return with_usage


def costs_by(events, name, since, agents):
    costs = defaultdict(Decimal)
    for event in events:
        if datetime.fromisoformat(event["time"]) >= since and (
            agents is None or event.get("agent") in agents
        ):
            costs[(event | event["usage"]).get(name)] += Decimal(str(event["usage"].get("cost_usd", 0)))
    return costs


def test_every_sum_agrees_with_a_plain_scan_for_whole_and_limited_members(site, company, used):
    for agents in (None, LIMITED_TO, []):
        caller = company.member(f"m{len(agents) if agents is not None else ''}", agents=agents).caller
        for days in ("7d", "30d"):
            span = Span.of(days, site.clock(), ZoneInfo("Asia/Kolkata"))
            for split, shares in company.read(spend.shares, caller, span.since).items():
                assert {one.key: one.cost for one in shares} == costs_by(used, split, span.since, agents)
            for work in ("task", "run"):
                ranked = sorted(costs_by(used, work, span.since, agents).items(), key=lambda pair: -pair[1])
                dearest = company.read(spend.dearest, caller, span.since, work, 5)
                assert [(one.share.key, one.share.cost) for one in dearest] == ranked[:5]
            bars = company.read(spend.over_time, caller, span.starts, "model", ["large"])
            for index in (0, 3, len(bars) - 1):
                later = costs_by(used, "model", span.starts[index], agents)
                assert sum(bar[0] for bar in bars[index:]) == later["large"]
                assert sum(map(sum, bars[index:])) == sum(later.values())


@pytest.mark.parametrize("agents", [None, LIMITED_TO], ids=["whole", "limited"])
def test_each_dollar_figure_links_to_the_events_that_add_up_to_it(company, used, agents):
    member = company.member(agents=agents)
    page = company.page("/spend", member).text
    links = re.findall(r'<a [^>]*href="(/activity\?[^"]+)"[^>]*>(.*?)</a>', page, re.DOTALL)
    figures = [(href, text) for href, text in links if "$" in text and "Average" not in text]
    assert len(figures) > 45
    for href, text in figures:
        (q,) = parse_qs(urlsplit(html.unescape(href)).query)["q"]
        (total,) = member.every("/stats", q=q)
        assert re.search(r"\$[\d,.]+", text)[0] == money(total["cost_usd"]), q
    assert ("engineer" in page) == (agents is None)


def test_spend_stays_with_the_team_that_the_agent_had(site, company):
    company.agent("designer", team="growth").report({"type": "run.usage", "usage": {"cost_usd": 12}})
    company.owner.patch("/agents/designer", {"name": "Dee", "team": "sales"})
    company.owner.post("/agents/designer/retire")
    shares = company.read(spend.shares, company.owner.caller, site.clock() - timedelta(days=1))
    assert [(one.key, one.cost) for one in shares["team"]] == [("growth", 12)]
    assert "Dee" in company.page("/spend/all", by="agent").text


def test_bars_follow_the_viewers_clock_when_it_goes_back():
    zone, now = ZoneInfo("America/New_York"), datetime(2026, 11, 2, 4, 30, tzinfo=UTC)
    days, hours = Span.of("7d", now + timedelta(days=1), zone), Span.of("24h", now, zone)
    assert parse_qs(urlsplit(days.events(bar=5)).query)["q"] == [
        "is:usage since:2026-11-01T00:00-04:00 until:2026-11-02T00:00-05:00"
    ]
    assert [start.hour for start in hours.starts] == [1, *range(1, 24)]
    assert len(Span.of("month", now, zone).starts) == 1


def test_pages_refuse_bad_parameters_and_those_without_permission(company):
    company.service.report({"type": "run.usage", "usage": {"model": "<script>x", "input_tokens": 1}})
    for path in ("/spend", "/spend/all", "/settings/prices"):
        page = company.page(path, by="model").text
        assert "&lt;script&gt;x" in page
        assert "<script>x" not in page
    assert company.page("/spend", range="1y").status_code == 400
    assert company.page("/spend/budgets/none").status_code == 404
    blind = company.member(permissions={"log": False})
    for path in ("/spend", "/spend/all", "/spend/budgets", "/approvals", "/settings/prices"):
        assert company.page(path, blind).status_code == 403


def test_erased_usage_leaves_the_page_and_archived_usage_is_pointed_to(company):
    company.service.report(
        aged(1, task="kept", usage={"cost_usd": 1}),
        aged(2, task="zanzibar", usage={"cost_usd": 2}),
        aged(20, task="older", usage={"cost_usd": 4}),
    )
    assert "has been archived" not in company.page("/spend").text
    sign_off(company, "erase", "task:zanzibar")
    sign_off(company, "archive", "task:older")
    page = company.page("/spend").text
    assert re.search(r"\$[\d,.]+", page)[0] == "$1.00"
    assert [words in page for words in ("has been archived", "zanzibar", "older")] == [True, False, False]
