from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from wakelog.fleet.money import budgets
from wakelog.fleet.money.periods import period_end, period_start


def charge(cost, **fields):
    return {"type": "run.usage", "usage": {"cost_usd": cost}, **fields}


def budget(company, limit=1, **fields):
    return "/budgets/" + company.owner.post("/budgets", {"limit_usd": limit, **fields})["id"]


def verbs(company, q="category:budget"):
    events = sorted(company.owner.search(q), key=lambda event: event["seq"])
    return [event["type"].partition(".")[2] for event in events]


def holds(company):
    return {agent["id"]: agent["hold"] for agent in company.owner.every("/agents") if agent["hold"]}


@pytest.fixture
def designer(company):
    return company.agent("designer", team="growth")


def test_four_charges_in_one_run_breach_on_the_third_and_fourth_and_the_caller_is_told(company, designer):
    path = budget(company, agent="designer", period="day")
    seen = []
    for number in range(4):
        receipt = designer.report(charge(0.3, id=f"e{number}", task="t", task_title="Launch", run="r"))
        seen.append((verbs(company), receipt["held"]))
    assert seen == [([], []), ([], []), (["soft_breach"], []), (["soft_breach", "hard_breach"], ["designer"])]
    assert company.owner.get("/agents/designer")["status"] == "paused"
    (breach,) = company.owner.search("type:budget.hard_breach is:audit task:Launch run:r agent:designer")
    assert breach["seq"] == company.owner.get("/events/e3")["seq"] + 1
    assert [breach["payload"][name] for name in ("event", "spent_usd", "limit_usd")] == ["e3", 1.2, 1]
    state = designer.get(path)
    assert [state[name] for name in ("spent_usd", "remaining_usd", "breach", "hold")] == [
        "1.2", "0", "hard", "paused",
    ]  # fmt: skip


def test_each_breach_names_the_event_that_reached_its_line_exactly(company, designer):
    budget(company)
    designer.report(*(charge(0.1, id=f"e{number}") for number in range(1, 21)))
    crossed = {
        event["status"]: event["payload"]["event"] for event in company.owner.search("category:budget")
    }
    assert crossed == {"soft_breach": "e8", "hard_breach": "e10", "catastrophic_breach": "e15"}
    assert holds(company) == {"designer": "stopped"}


def test_concurrent_writers_count_every_cent_and_write_each_breach_once(company):
    agents = [company.agent(f"a{number}", team="growth") for number in range(8)]
    paths = [budget(company, 1), budget(company, 1, team="growth"), budget(company, "0.1", agent="a0")]

    def spend(agent):
        for number in range(25):
            for _ in range(1 + number % 2):
                agent.report(charge(0.01, id=f"{agent.id}-{number}"))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(spend, agents))
    assert [company.owner.get(path)["spent_usd"] for path in paths] == ["2", "2", "0.25"]
    breaches = Counter(
        (one["payload"]["budget"], one["type"]) for one in company.owner.search("category:budget")
    )
    assert list(breaches.values()) == [1] * 9


@pytest.mark.parametrize("backend", ["postgres"], indirect=True)
def test_two_nodes_share_one_count(new_site):
    first = new_site()
    company, second = first.new_company(), new_site(db=first.settings.db)
    path = budget(company)
    nodes = [company.service, type(company.service)(second, company.service.key)] * 3
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda node: [node.report(charge(0.01, agent="a")) for _ in range(30)], nodes))
    assert company.owner.get(path)["spent_usd"] == "1.8"
    assert verbs(company) == ["soft_breach", "hard_breach", "catastrophic_breach"]


def test_a_top_up_lifts_the_hold_only_once_it_covers_the_spend(company, designer):
    path = budget(company, agent="designer")
    designer.report(charge(1.6))
    designer.report({"type": "lifecycle.start"})
    company.owner.refused(409, "POST", "/agents/designer/start")
    assert holds(company) == {"designer": "stopped"}
    assert company.owner.post(f"{path}/top-up", {"amount_usd": 0.5})["hold"] == "paused"
    assert holds(company) == {"designer": "paused"}
    top_up = {"id": "once", "amount_usd": 1, "reason": "Launch week"}
    states = [company.owner.post(f"{path}/top-up", top_up) for _ in range(2)]
    assert [(state["topped_up_usd"], state["remaining_usd"]) for state in states] == [("1.5", "0.9")] * 2
    company.owner.refused(409, "POST", f"{path}/top-up", top_up | {"amount_usd": 2})
    assert company.owner.get("/agents/designer")["status"] == "sleeping"
    assert designer.report(charge(0.1))["held"] == []
    (event,) = company.owner.search('type:budget.top_up "launch week" actor:human')
    assert event["payload"]["amount_usd"] == 1


def test_using_up_a_top_up_holds_again_without_a_second_breach(company, designer):
    path = budget(company, agent="designer")
    designer.report(charge(1))
    company.owner.post(f"{path}/top-up", {"amount_usd": 1})
    assert designer.report(charge(0.7))["held"] == []
    assert designer.report(charge(0.3))["held"] == ["designer"]
    assert verbs(company) == ["soft_breach", "hard_breach", "top_up", "exhausted"]


def test_the_next_period_starts_afresh(site, company, designer):
    path = budget(company, agent="designer", period="day")
    company.owner.post(f"{path}/top-up", {"amount_usd": 1})
    designer.report(charge(2))
    site.clock.advance(days=3)
    site.sweep()
    state = company.owner.get(path)
    assert (state["spent_usd"], state["topped_up_usd"], holds(company)) == ("0", "0", {})
    assert state["period_start"][:10] == site.clock().date().isoformat()
    designer.report(charge(1))
    site.clock.advance(days=1)
    assert designer.report(charge(0.8))["held"] == []
    assert verbs(company) == ["top_up", *["soft_breach", "hard_breach"] * 2, "soft_breach"]


@pytest.mark.parametrize(
    ("period", "moment", "start", "end"),
    [
        ("day", "2027-01-03T22:00-05:00", "2027-01-04", "2027-01-05"),
        ("week", "2027-01-03T23:59Z", "2026-12-28", "2027-01-04"),
        ("week", "2027-01-04T00:00Z", "2027-01-04", "2027-01-11"),
        ("month", "2028-02-29T12:00Z", "2028-02-01", "2028-03-01"),
        ("month", "2026-12-31T23:59Z", "2026-12-01", "2027-01-01"),
    ],
)
def test_periods_are_in_utc(period, moment, start, end):
    found = [bound(period, datetime.fromisoformat(moment)) for bound in (period_start, period_end)]
    assert found == [datetime.fromisoformat(day).replace(tzinfo=UTC) for day in (start, end)]


def test_a_team_budget_holds_its_agents_and_those_who_join_and_frees_those_who_leave(company, designer):
    company.agent("writer", team="growth")
    company.agent("seller", team="sales").report(charge(5))
    budget(company, team="growth")
    designer.report(charge(1))
    assert holds(company) == {"designer": "paused", "writer": "paused"}
    company.owner.post("/agents", {"id": "hired", "name": "Hired", "team": "growth"})
    company.owner.patch("/agents/seller", {"team": "growth"})
    company.owner.patch("/agents/writer", {"team": "sales"})
    assert company.service.report({"type": "run.started", "agent": "new", "team": "growth"})["held"] == [
        "new"
    ]
    assert set(holds(company)) == {"designer", "hired", "seller", "new"}


def test_an_agent_stays_held_until_every_budget_and_member_lets_go(company, designer):
    whole, own = budget(company), budget(company, "0.5", agent="designer")
    designer.report(charge(1))
    company.owner.post("/agents", {"id": "hired", "name": "Hired"})
    assert holds(company) == {"designer": "stopped", "hired": "paused"}
    company.owner.delete(own)
    assert holds(company) == {"designer": "paused", "hired": "paused"}
    company.owner.post("/agents/hired/pause")
    company.owner.post(f"{whole}/top-up", {"amount_usd": 9})
    assert holds(company) == {"hired": "paused"}


def test_holds_and_breaches_follow_an_edit(company, designer):
    path = budget(company, 10, action="alert")
    designer.report(charge(5))
    assert company.owner.patch(path, {"limit_usd": 5})["breach"] == "hard"
    assert (verbs(company), holds(company)) == (["soft_breach", "hard_breach"], {})
    company.owner.patch(path, {"action": "pause"})
    assert holds(company) == {"designer": "paused"}
    state = company.owner.patch(path, {"limit_usd": 50, "period": "day"})
    assert (state["spent_usd"], state["breach"], holds(company)) == ("5", None, {})
    company.owner.delete(path)
    company.owner.refused(404, "GET", path)
    assert verbs(company, "category:admin budget") == [
        "budget_created", *["budget_changed"] * 3, "budget_deleted",
    ]  # fmt: skip


def test_spend_counts_when_it_is_received_and_imported_history_never_does(site, company, designer):
    late = (site.clock() - timedelta(days=40)).isoformat()
    for spent in ("0.25", "0.6"):
        designer.report(
            charge(0.25), charge(0.1, time=late), {"type": "run.usage", "usage": {"input_tokens": 5}}
        )
        company.owner.post("/events", [charge(99, agent="designer")], **{"import": "true"})
        assert company.owner.get(budget(company, id="b", team="growth"))["spent_usd"] == spent
    assert verbs(company) == []


def test_those_limited_to_some_agents_see_and_change_only_their_budgets(site, company, designer):
    company.agent("writer")
    own, *others = (budget(company, **scope) for scope in ({"agent": "designer"}, {"agent": "writer"}, {}))
    designer.report(charge(0.9))
    limited = company.member("li", "admin", agents=["designer"])
    for who in (limited, designer):
        assert [one["agent"] for one in who.every("/budgets")] == ["designer"]
        assert len(who.search("category:budget")) == 1
        assert [one.agent for one in company.read(budgets.near_their_limit, who.caller)] == ["designer"]
    for path in others:
        limited.refused(404, "POST", f"{path}/top-up", {"amount_usd": 1})
    limited.refused(403, "POST", "/budgets", {"limit_usd": 1})
    limited.refused(404, "POST", "/budgets", {"limit_usd": 1, "agent": "writer"})
    for who in (designer, company.service, company.member()):
        who.refused(403, "POST", f"{own}/top-up", {"amount_usd": 1})
    site.new_company().owner.refused(404, "DELETE", own)
    assert len(company.owner.every("/budgets", limit=2)) == 3
    assert len(company.owner.every("/budgets", agent="writer")) == 1


def test_bad_terms_are_refused_by_name(company, designer):
    for amount in (0, -1, "NaN", "1e-20", "1e400", "much"):
        assert "limit_usd" in company.owner.refused(400, "POST", "/budgets", {"limit_usd": amount})
    assert "period" in company.owner.refused(400, "POST", "/budgets", {"limit_usd": 1, "period": "year"})
    both = {"limit_usd": 1, "agent": "designer", "team": "growth"}
    assert "not both" in company.owner.refused(400, "POST", "/budgets", both)
    path = budget(company, id="b")
    company.owner.refused(409, "POST", "/budgets", {"id": "b", "limit_usd": 2})
    assert "amount_usd" in company.owner.refused(400, "POST", f"{path}/top-up", {"amount_usd": 0})


def test_a_budget_for_a_team_with_no_agents_says_so(company, designer):
    pages = [company.page("/spend" + budget(company, team=team)).text for team in ("growth", "grwoth")]
    assert ["No agent is in the team" in page for page in pages] == [False, True]
