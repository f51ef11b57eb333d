import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from wakelog.model import limits
from wakelog.model.times import timestamp
from wakelog.storage import sqlite_index

EVENTS = [
    {"id": "denied", "type": "approval.answered", "status": "denied", "agent": "designer", "team": "growth",
     "actor": {"kind": "human", "id": "operator-3"}, "note": "Manual override",
     "payload": {"amount_usd": 480}},
    {"id": "breach", "type": "budget.hard_breach", "agent": "designer", "task": "task_91c2",
     "task_title": "Launch landing page"},
    {"id": "handed", "type": "delegation.cross_team", "team": "sales", "payload": {"to_team": "legal"}},
    {"id": "refund", "type": "task.completed", "note": "客户退款已批准, Größe", "run": "run_77aa",
     "usage": {"model": "m-1", "input_tokens": 900, "output_tokens": 100, "cost_usd": 0.75}},
    {"id": "vault", "type": "credential.accessed",
     "payload": {"path": "vault/legal", "a": "connection", "b": "reset"}},
    {"id": "reset", "type": "task.failed", "note": "Connection reset while deploying café",
     "sensitive": True},
]  # fmt: skip
QUERIES = {
    "agent:designer category:approval status:denied since:7d": "denied",
    'task:"Launch landing page" category:budget': "breach",
    "actor:human (breach OR override)": "denied",
    'agent:"dana designer"': "denied breach",
    "AGENT:DESIGNER -breach": "denied",
    "team:growth,legal": "denied handed",
    "actor:operator-3": "denied",
    "退款": "refund",
    "größe GRÖSSE": "refund",
    "CAFE": "reset",
    '"connection reset"': "reset",
    "vault/legal": "vault",
    "deploy*": "reset",
    "deploy": "",
    "amount_usd": "",
    "run_77aa OR task_91c2 OR handed": "refund breach handed",
    "cost:>0.5 tokens:>=1000 model:M-1": "refund",
    "cost:>0.75": "",
    "payload.amount_usd:480.0 payload.amount_usd:<481": "denied",
    "is:audit": "denied breach vault reset",
    "is:sensitive": "reset",
    "is:archived": "",
    "NOT is:audit OR breach AND designer": "handed refund breach",
    "until:1h": "",
    "company:elsewhere": "",
    "reporter:orchestrator subject:task_91c2": "breach",
}


def test_queries_mean_what_the_manual_says(company):
    company.agent("designer", name="Dana Designer")
    company.service.report(*EVENTS)
    found = {q: set(company.owner.ids(f"({q}) -category:admin,audit")) for q in QUERIES}
    assert found == {q: set(ids.split()) for q, ids in QUERIES.items()}
    assert company.owner.ids(f'company:"{company.name}" breach') == ["breach"]


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"q": "since:banana"}, "banana"),
        ({"sinse": "1h"}, "sinse"),
        (
            {"q": "ok agnet:x"},
            "Did you mean agent? To search for it as text, put it in quotes (at character 4)",
        ),
        ({"q": "a (b OR c"}, "never closed (at character 3)"),
        ({"q": 'a "b'}, "never closed"),
        ({"q": "a OR"}, "missing after OR"),
        ({"q": "cost:>much"}, "number"),
        ({"q": "a " * 201}, "200 terms"),
        ({"q": "a" * 4097}, "4096 bytes"),
        ({"q": "a\0"}, "NUL"),
        ({"tz": "Mars/Olympus"}, "time zone"),
        ({"limit": 1001}, "limit"),
        ({"cursor": "nonsense"}, "cursor"),
    ],
)
def test_a_bad_search_is_refused_with_its_cause(company, parameters, cause):
    assert cause in company.owner.refused(400, "GET", "/events", **parameters)


def test_the_deepest_allowed_query_is_answered(company):
    company.service.report({"type": "a.b", "id": "x", "note": "core"})
    q = "core"
    for level in range(limits.QUERY_DEPTH - 2):
        q = f"-(n{level} OR -({q}))" if level % 2 else f"-(a -({q}))"
    assert company.owner.ids(f"{q} type:a.b") == ["x"]
    assert "deep" in company.owner.refused(400, "GET", "/events", q="(a (b OR " * 20 + "c" + "))" * 20)


def test_one_failure_is_found_behind_five_thousand_successes(company):
    company.service.report({"type": "run.ended", "status": "failed", "id": "bad", "agent": "a0"})
    company.service.report(
        *({"type": "run.ended", "status": "completed", "agent": f"a{n % 300}"} for n in range(5000))
    )
    assert company.owner.ids("status:failed") == ["bad"]


def test_paging_through_one_timestamp_is_steady_while_others_write(company):
    time = timestamp(company.site.clock() - timedelta(minutes=1))
    ids = [f"e{n}" for n in range(2503)]
    company.service.report(*({"type": "a.b", "id": id, "time": time} for id in ids))
    with ThreadPoolExecutor(1) as others:
        for _ in range(50):
            others.submit(company.service.report, {"type": "a.b", "time": time})
        for _ in range(2):
            found = company.owner.ids("type:a.b", limit=100)
            assert len(found) == len(set(found))
            assert found[-2503:] == ids[::-1]


def test_list_and_chart_agree_on_the_day_that_the_clocks_go_back(company):
    company.site.clock.ahead = datetime(2026, 11, 3, tzinfo=UTC) - datetime.now(UTC)
    times = ["2026-11-01T03:59:59Z", "2026-11-01T05:30:00Z", "2026-11-01T06:30:00Z", "2026-11-02T04:59:59Z"]
    company.service.report(*({"type": "a.b", "id": str(n), "time": time} for n, time in enumerate(times)))
    day = {"q": "type:a.b since:2026-11-01 until:2026-11-01", "tz": "America/New_York"}
    assert company.owner.ids(**day) == ["3", "2", "1"]
    (bar,) = company.owner.every("/stats", interval="day", **day)
    assert (bar["time"], bar["count"]) == ("2026-11-01T04:00:00.000Z", 3)
    hours = [bar["time"][11:16] for bar in company.owner.every("/stats", interval="hour", **day)]
    assert hours == ["05:00", "06:00", "04:00"]


def test_a_caller_finds_and_counts_only_what_it_may_see(site, company):
    bob = company.agent("bob")
    company.service.report(*({"type": "a.b", "id": agent, "agent": agent} for agent in ("bob", "Bob", "eve")))
    for caller in bob, company.member("mia", agents=["bob"]):
        assert caller.ids() == caller.ids("agent:bob OR agent:eve") == ["bob"]
        assert [(one["key"], one["count"]) for one in caller.every("/stats", by="agent")] == [("bob", 1)]
        caller.refused(404, "GET", "/events/Bob")
    assert company.member("max").ids("category:admin,audit") == []
    assert site.new_company().owner.ids("type:a.b") == []
    company.member("nia", permissions={"log": False}).refused(403, "GET", "/stats")


def test_being_shown_audit_entries_is_recorded_once_in_five_minutes(company):
    mia = company.member("mia")
    company.service.report({"type": "a.b"}, {"type": "deployment.completed"})

    def views():
        return company.owner.get("/stats", q="type:audit.viewed actor:mia")["items"][0]["count"]

    mia.search("type:a.b")
    assert views() == 0
    mia.search("deployment")
    mia.search()
    assert views() == 1
    company.site.clock.advance(minutes=5)
    mia.search()
    assert views() == 2


@pytest.mark.parametrize("backend", ["sqlite"], indirect=True, scope="session")
@pytest.mark.parametrize("seed", range(4))
def test_long_lists_of_matches_lose_none_when_read_newest_first(company, monkeypatch, seed):
    # Small pages give 3,000 events the index structure of a million.
    monkeypatch.setitem(sqlite_index._TUNING, "pgsz", 32)
    dice, now = random.Random(seed), datetime.now(UTC)
    events = [
        {"id": f"e{n}", "type": "a.b", "time": timestamp(now - timedelta(seconds=n + dice.random()))}
        | {"note": dice.choice(["odd", "even"])}
        for n in range(3000)
    ]
    company.service.report(*events)
    expected = [event["id"] for event in events if event["note"] == "odd"]
    assert company.owner.ids("type:a.b odd") == company.owner.ids("type:a.b -even") == expected
