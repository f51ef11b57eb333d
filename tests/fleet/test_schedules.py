from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

SCHEDULES = "/agents/designer/schedules"


@pytest.fixture
def agent(company):
    agent = company.agent("designer")
    agent.get("/inbox")
    yield agent
    # A schedule that stayed would fire whenever a later test moved the clock.
    company.owner.post("/agents/designer/retire")


def after(site, agent, **time):
    site.clock.advance(**time)
    site.sweep()
    items = agent.get("/inbox")["items"]
    agent.post("/inbox/ack", {"ids": [item["id"] for item in items]})
    return items


def test_a_schedule_fires_once_however_many_turns_were_missed(site, company, agent):
    new = {"id": "digest", "cron": "0 * * * *", "name": "Digest", "text": "Sum up", "detail": {"to": "ops"}}
    schedule = company.owner.post(SCHEDULES, new)
    assert company.owner.post(SCHEDULES, new) == schedule
    company.owner.refused(409, "POST", SCHEDULES, new | {"cron": "1 * * * *"})
    (item,) = after(site, agent, hours=6)
    assert (item["trigger"], item["text"]) == ("scheduled_task", "Sum up")
    assert item["detail"] == {"to": "ops", "schedule": "digest", "name": "Digest", "due": schedule["next_at"]}
    assert len(after(site, agent, hours=1)) == 1
    (listed,) = agent.every(SCHEDULES)
    assert listed["last_at"] < listed["next_at"]
    assert company.owner.search("sum") == []


def test_a_paused_agent_finds_one_firing_and_a_stopped_one_none(site, company, agent):
    company.owner.post(SCHEDULES, {"cron": "0 * * * *"})
    for order, lift, expected in [("pause", "unpause", "scheduled_task"), ("stop", "start", "initial")]:
        company.owner.post(f"/agents/designer/{order}")
        assert [after(site, agent, hours=1) for _ in range(3)] == [[], [], []]
        company.owner.post(f"/agents/designer/{lift}")
        assert [item["trigger"] for item in after(site, agent)] == [expected]


def test_a_schedule_keeps_its_local_time_and_fires_once_when_the_clocks_go_back(new_site):
    company = (site := new_site()).new_company()
    agent = company.agent("designer")
    agent.get("/inbox")
    zone = ZoneInfo("America/New_York")
    day = next(
        day for day in range(1, 8) if datetime(site.clock().year + 1, 11, day, tzinfo=UTC).weekday() == 6
    )
    site.clock.ahead += datetime(site.clock().year + 1, 11, day, 0, 10, tzinfo=zone) - site.clock()
    company.owner.post(SCHEDULES, {"cron": "30 1 * * *", "timezone": zone.key})
    dues = [
        item["detail"]["due"][11:16] for hours in (1.5, 1, 1, 24) for item in after(site, agent, hours=hours)
    ]
    assert dues == ["05:30", "06:30"]


def test_deleting_a_schedule_takes_back_its_waiting_firing(site, company, agent):
    id = company.owner.post(SCHEDULES, {"cron": "* * * * *"})["id"]
    site.clock.advance(minutes=1)
    site.sweep()
    company.owner.delete(f"{SCHEDULES}/{id}")
    assert after(site, agent, hours=1) == []
    company.owner.refused(404, "DELETE", f"{SCHEDULES}/{id}")


def test_a_bad_schedule_is_refused_by_name(company, agent):
    for body, cause in [
        ({"cron": "daily"}, "five fields"),
        ({"cron": "* * * * * *"}, "five fields"),
        ({"cron": "61 * * * *"}, "minute"),
        ({"cron": "² * * * *"}, "minute"),
        ({"cron": "0 0 30 2 *"}, "day-of-month"),
        ({"cron": "* * * * *", "timezone": "Mars/Olympus"}, "timezone"),
        ({"cron": "* * * * *", "timezone": "UTC\0"}, "timezone"),
    ]:
        assert cause in company.owner.refused(400, "POST", SCHEDULES, body)
    agent.refused(403, "POST", SCHEDULES, {"cron": "* * * * *"})
