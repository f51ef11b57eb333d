from datetime import timedelta

import pytest

from wakelog.model import limits
from wakelog.model.times import timestamp


def found(api, **params):
    return [item["id"] for item in api.every("/feed", **params)]


@pytest.fixture
def fleet(site, company):
    company.agent("a", name="Dora Designer")
    company.agent("b", name="Sleepy")
    for id, agent, verb, days, trigger in [
        ("ancient", "a", "start", 60, None),
        ("month", "a", "wake", 20, "user_message"),
        ("week", "b", "error", 3, None),
        ("day", "a", "sleep", 0.5, None),
        ("now", "b", "wake", 0, "Webhook"),
    ]:
        time = timestamp(site.clock() - timedelta(days=days))
        event = {"id": id, "type": f"lifecycle.{verb}", "agent": agent, "time": time, "trigger": trigger}
        company.service.report(event, {"type": "task.started", "agent": agent}, {"type": "lifecycle.stop"})


def test_an_item_has_exactly_the_ten_fields(company):
    wake = {
        "id": "w",
        "type": "lifecycle.wake",
        "trigger": "manual",
        "conversation": "c",
        "payload": {"n": 1},
    }
    company.agent("designer").report(wake)
    company.owner.patch("/agents/designer", {"name": "Dora"})
    company.owner.post("/agents/designer/pause")
    pause, wake = company.owner.every("/feed")
    assert wake == {
        "id": "w",
        "assistant_id": "designer",
        "event_type": "wake",
        "trigger_type": "manual",
        "trigger_detail": {"n": 1},
        "chat_session_id": "c",
        "wake_cycle": 1,
        "created_at": company.owner.get("/events/w")["time"],
        "assistant_name": "Dora",
        "assistant_status": "paused",
    }
    assert (pause["trigger_type"], pause["trigger_detail"], pause["chat_session_id"]) == (None, {}, None)


def test_ranges_reach_back_as_far_as_they_say(company, fleet):
    ranges = ({"range": "24h"}, {}, {"range": "30d"}, {"range": "all"})
    assert [len(found(company.owner, limit=2, **range)) for range in ranges] == [2, 3, 4, 5]
    assert "range" in company.owner.refused(400, "GET", "/feed", range="1y")


def test_search_is_a_substring_of_the_name_the_verb_or_the_trigger(company, fleet):
    for search, ids in {
        "DESIGN": "day month ancient",
        "slee": "now day week",
        "rro": "week",
        "er_mess": "month",
        "User Message": "month",
        "webhook": "now",
        "e": "now day week month ancient",
        '%" OR': "",
    }.items():
        assert found(company.owner, search=search, range="all") == ids.split(), search


def test_the_feed_shows_only_agents_that_the_caller_may_know_of(company, fleet):
    limited = company.member(agents=["b"])
    assert (found(limited, search="e"), found(limited, search="dora")) == (["now", "week"], [])
    company.member("nolog", permissions={"log": False}).refused(403, "GET", "/feed")


def test_one_failure_is_found_behind_thousands_of_newer_events_of_300_agents(company):
    company.service.report({"id": "failure", "type": "lifecycle.error", "agent": "agent-299"})
    company.service.report(*({"type": "lifecycle.sleep", "agent": f"agent-{n % 300}"} for n in range(2_000)))
    assert found(company.owner, search="error") == ["failure"]
    everything = company.owner.every("/feed", limit=1000)
    theirs = [item["id"] for item in everything if "agent-1" in item["assistant_name"]]
    assert len(theirs) == 111 * 7
    assert found(company.owner, search="agent-1", limit=40) == theirs


def test_the_download_holds_every_match_and_is_audited_if_it_holds_an_audit_entry(
    company, fleet, monkeypatch
):
    monkeypatch.setattr(limits, "PAGE_MOST", 2)
    response = company.owner.request("GET", "/feed/export", range="all")
    assert 'filename="assistant-events.json"' in response.headers["content-disposition"]
    assert response.json() == company.owner.every("/feed", range="all")
    assert company.owner.get("/feed/export", search="nothing") == []
    assert company.owner.search("type:audit.exported") == []
    company.service.report({"type": "lifecycle.wake", "agent": "a", "sensitive": True})
    company.owner.get("/feed/export")
    assert len(company.owner.search("type:audit.exported")) == 1
    company.member(permissions={"export": False}).refused(403, "GET", "/feed/export")
