"""The server's clock leaps ahead or back."""

from datetime import timedelta

import pytest

from tests.support.ledger import OURS, Ledger
from tests.support.site import eventually
from wakelog.model.times import timestamp
from wakelog.retention import runs

TEN_YEARS = timedelta(days=3653)


@pytest.fixture
def site(new_site):
    return new_site(webhook_allow=("127.0.0.0/8",))


def test_a_leap_ahead_purges_nothing_until_a_person_says_that_the_clock_is_right(new_site):
    site = new_site(export_interval=0)
    ledger = Ledger(site.new_company().owner)
    owner = ledger.owner
    assert ledger.send(ledger.events(20))
    ledger.check()

    site.clock.ahead = TEN_YEARS
    site.run(runs.run_due(site.store))
    assert "3,653 days have passed" in owner.get("/retention/status")["failure"]
    site.clock.ahead = timedelta()
    ledger.check()

    site.clock.ahead = TEN_YEARS
    assert owner.post("/retention/run")["purged"] == 18
    ledger.check_trail()


def test_after_a_step_back_events_keep_their_order_in_the_log_and_are_all_found(new_site):
    site = new_site(export_interval=0)
    ledger = Ledger(site.new_company().owner)
    for days in 0, 40, 0, 400:
        site.clock.ahead = -timedelta(days=days)
        assert ledger.send(ledger.events(10, days))
    ledger.check()
    by_seq = sorted(ledger.owner.search(OURS), key=lambda event: event["seq"])
    assert [event["id"] for event in by_seq] == [f"e{number}" for number in range(40)]
    assert "ahead" in str(ledger.owner.request("POST", "/events", ledger.events(1)).json()["rejected"])


@pytest.mark.parametrize("restart", [False, True], ids=["running", "stopped"])
def test_no_wait_that_began_under_a_wrong_clock_outlasts_its_correction(site, company, receiver, restart):
    owner, agent = company.owner, company.agent("designer")
    site.clock.ahead = TEN_YEARS
    owner.post("/agents/designer/start")
    (leased,) = agent.get("/inbox")["items"]
    owner.post("/agents/designer/schedules", {"cron": "0 9 * * *"})
    site.clock.advance(days=1)
    site.sweep()
    owner.post("/budgets", {"id": "daily", "limit_usd": 1, "period": "day"})
    owner.post("/retention/run")
    assert owner.request("GET", "/export").status_code == 200
    owner.get("/events", q="is:audit")
    receiver.status = 500
    hook = owner.post("/webhooks", {"url": receiver.url, "q": "status:failed"})
    owner.report({"id": "alarm", "type": "task.failed"})
    eventually(lambda: owner.get(f"/webhooks/{hook['id']}")["failures"])
    agent.get("/inbox")

    if restart:
        site.stop()
    site.clock.ahead, receiver.status = timedelta(), 200
    if restart:
        site.start()

    assert receiver.ids_up_to("alarm") == ["alarm"]
    assert leased["id"] in [item["id"] for item in agent.get("/inbox")["items"]]
    site.sweep()
    soon = timestamp(site.clock() + timedelta(days=1))
    assert owner.get("/agents/designer/schedules")["items"][0]["next_at"] <= soon
    assert owner.get("/budgets/daily")["period_end"] <= soon
    assert owner.get("/retention/status")["next_run"] <= soon
    assert owner.request("GET", "/export").status_code == 200
    owner.get("/events", q="is:audit")
    assert owner.ids("type:audit.viewed until:today")
