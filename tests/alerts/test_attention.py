from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.support.activities import opened, started, talk, update, waiting
from tests.support.pages import words
from tests.support.retention import aged
from tests.support.site import eventually
from wakelog.fleet.attention import watch
from wakelog.model.times import timestamp

WAKE, SLEEP = {"type": "lifecycle.wake", "trigger": "scheduled_task"}, {"type": "lifecycle.sleep"}
ERROR = {"type": "lifecycle.error", "payload": {"error": "Rate limited"}}


def needs(member):
    return [(item["kind"], item["id"]) for item in member.every("/attention")]


def told(company):
    """The attention events so far, the oldest first."""
    company.site.review()
    events = sorted(company.owner.search("category:attention"), key=lambda event: event["seq"])
    return [(event["status"], event["subject"]["id"]) for event in events]


def act(member):
    (item,) = member.every("/attention")
    member.post(item["action"]["path"])
    return item


def test_one_that_vanishes_is_silent_and_one_that_wakes_for_nothing_is_looping(company, site):
    gone, idle, busy, slow = (company.agent(id) for id in ("gone", "idle", "busy", "slow"))
    gone.report(WAKE), slow.report(WAKE)
    seen = {}
    for half_minutes in range(1, 25):
        idle.report(WAKE, SLEEP)
        busy.report(WAKE, {"type": "task.completed"}, SLEEP)
        slow.report({"type": "run.usage"})
        site.clock.advance(seconds=30)
        seen = dict.fromkeys(told(company), half_minutes / 2) | seen

    assert seen == {("agent_looping", "idle"): 5, ("agent_silent", "gone"): 10}
    assert told(company) == needs(company.owner) == [("agent_looping", "idle"), ("agent_silent", "gone")]
    home = words(company.page("/").text)
    assert "idle is waking in a loop" in home and "It has reported nothing for 12 min" in home

    gone.report(SLEEP)
    act(company.owner)
    assert (needs(company.owner), company.owner.get("/agents/idle")["status"]) == ([], "paused")


def test_a_loop_near_the_threshold_is_announced_once(company, site):
    company.owner.patch("/settings/thresholds", {"loop_wakes": 3, "loop_minutes": 3})
    agent = company.agent()
    for seconds in (50, 50, 100, 100, 20, 20, 20):
        agent.report(WAKE, SLEEP)
        site.review()
        site.clock.advance(seconds=seconds)
        site.review()
    assert told(company) == [("agent_looping", "designer")]
    site.clock.advance(minutes=3)
    assert needs(company.owner) == []


def test_each_time_an_agent_falls_into_error_is_one_event(company):
    agent = company.agent(name="Dee")
    for count in (1, 2):
        agent.report(WAKE, ERROR)
        assert told(company) == told(company) == [("agent_error", "designer")] * count
        item = act(company.owner)
        assert (item["title"], item["reason"]) == ("Dee is in error", "Rate limited")
        assert len(told(company)) == count and needs(company.owner) == []


def test_history_that_ends_badly_needs_no_attention(company, site):
    time = timestamp(site.clock() - timedelta(days=2))
    history = [WAKE | {"agent": "a", "time": time}, ERROR | {"agent": "b", "time": time}]
    company.service.post("/events", history, **{"import": "true"})
    assert told(company) == needs(company.owner) == []


def test_an_overdue_activity_shows_only_to_those_who_may_read_it(company, site):
    agent, mia = started(company), company.member()
    id = opened(agent, "Merger with Initech", conversation=talk(mia))
    update(agent, id, **waiting(site, hours=1))
    site.clock.advance(minutes=62)
    assert told(company) == needs(mia) == []

    site.clock.advance(minutes=4)
    assert told(company) == needs(mia) == [("activity_overdue", id)]
    assert needs(company.owner) == []
    assert "Initech" not in str(company.owner.search()) + company.page("/").text
    assert act(mia)["title"] == "Overdue: Merger with Initech"
    update(agent, id, status="done", summary="Signed.")
    assert needs(mia) == []


def test_approvals_and_budgets_are_listed_and_keep_their_own_one_event(company):
    agent = company.agent()
    budget = company.owner.post("/budgets", {"agent": "designer", "limit_usd": 10, "period": "day"})
    approval = agent.post("/approvals", {"title": "Refund order 5521?"})
    agent.report({"type": "run.ended", "usage": {"cost_usd": 8.5}})

    items = company.owner.every("/attention", limit=1)
    assert [(item["title"], item["reason"]) for item in items] == [
        ("designer is nearing its budget", "$8.50 of $10.00 is spent for the day."),
        ("designer waits for approval", "Refund order 5521?"),
    ]
    assert [company.page(item["page"]).status_code for item in items] == [200, 200]
    assert company.owner.every("/attention", kind="approval_pending") == items[1:]
    assert told(company) == [] and len(company.owner.search("type:approval.requested OR breach")) == 2
    company.owner.post(f"/budgets/{budget['id']}/top-up", {"amount_usd": 10})
    company.owner.post(f"/approvals/{approval['id']}/answer", {"answer": "denied"})
    assert needs(company.owner) == []


def test_a_failing_webhook_needs_a_manager_until_it_recovers(company, receiver):
    company.owner.patch("/settings/thresholds", {"webhook_failures": 1})
    hook, receiver.status = company.owner.post("/webhooks", {"url": receiver.url, "q": "status:failed"}), 500
    company.service.report({"type": "task.failed"})
    assert eventually(lambda: needs(company.owner)) == told(company) == [("webhook_failing", hook["id"])]
    assert needs(company.member()) == []
    assert "answered 500" in act(company.owner)["reason"]
    receiver.status = 200
    eventually(lambda: not needs(company.owner))


def test_failing_retention_needs_a_manager(new_site, tmp_path):
    company = new_site(archive=str(tmp_path / "shelf")).new_company()
    (tmp_path / "shelf").write_text("A file stands where the folder should be.")
    company.service.report(aged(100))
    for _ in range(2):
        company.owner.refused(503, "POST", "/retention/run")
        assert [kind for kind, _ in told(company)] == ["retention_failing"]
    assert needs(company.member()) == []
    (tmp_path / "shelf").unlink()
    act(company.owner)
    assert needs(company.owner) == []


def test_a_member_sees_only_their_agents_and_is_offered_only_what_they_may_do(company):
    for id in ("designer", "buyer"):
        company.agent(id).report(ERROR)
    mia = company.member(agents=["buyer"], permissions={"log": False})
    (item,) = mia.every("/attention")
    assert (item["id"], item["action"]) == ("buyer", None) and "Rate limited" not in item["reason"]
    company.service.refused(403, "GET", "/attention")
    mia.refused(403, "PATCH", "/settings/thresholds", {"loop_wakes": 3})


def test_thresholds_are_checked_and_audited(company):
    for bad in ({"loop_wakes": 21}, {"silent_minutes": 0}, {"silence": 3}):
        assert next(iter(bad)) in company.owner.refused(400, "PATCH", "/settings/thresholds", bad)
    usual = company.owner.get("/settings/thresholds")
    for _ in range(2):
        assert company.owner.patch("/settings/thresholds", {"overdue_minutes": 0}) == usual | {
            "overdue_minutes": 0
        }
    assert len(company.owner.search("type:admin.thresholds_changed is:audit")) == 1


def test_the_server_notices_by_itself(new_site, monkeypatch):
    monkeypatch.setattr(watch, "TICK_SECONDS", 0.05)
    company = new_site().new_company()
    company.agent().report(ERROR)
    assert eventually(lambda: company.owner.search("type:attention.agent_error"))


@pytest.mark.parametrize("backend", ["postgres"], indirect=True)
def test_nodes_that_notice_together_write_one_event(new_site):
    one = new_site()
    company, nodes = one.new_company(), [one, new_site(db=one.settings.db)]
    company.service.report(*(ERROR | {"agent": f"a{n}"} for n in range(30)))
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda node: node.review(), nodes * 3))
    assert sorted(told(company)) == sorted(("agent_error", f"a{n}") for n in range(30))
