from datetime import datetime, timedelta

import pytest

from tests.support.activities import opened, started, state, take, talk, update, waiting
from wakelog import Agent
from wakelog.fleet.activities.reporting import open_activity, update_activity
from wakelog.model.activities import NewActivity, Update
from wakelog.model.problems import Conflict

TOKEN = "ghp_" + "a1B2" * 9


def test_an_activity_runs_waits_and_finishes_with_its_history(site, company, agent):
    id = opened(agent, origin="scheduled_task", resource_url="https://example.com/pull/812")
    update(agent, id, note="Read the diff.")
    wait = waiting(site, hours=4)
    assert update(agent, id, **wait)["review_at"] == wait["review_at"]
    assert update(agent, id, note="Pinged the author.")["review_at"] == wait["review_at"]
    assert update(agent, id, status="running")["review_at"] is None
    update(agent, id, status="done", summary="Merged.")

    found = state(company.owner, id)
    assert (found["status"], found["summary"], found["origin"]) == ("done", "Merged.", "scheduled_task")
    assert [(entry["kind"], entry["text"]) for entry in found["history"]] == [
        ("opened", "Started"),
        ("progress", "Read the diff."),
        ("waiting", "Waiting for a reply"),
        ("progress", "Pinged the author."),
        ("running", "Resumed"),
        ("done", "Merged."),
    ]
    assert company.owner.every(f"/activities/{id}/updates", limit=4) == found["history"][::-1]
    events = company.owner.search(f"category:activity {id}")
    assert [event["status"] for event in events] == ["done", "running", "waiting", "running"]


@pytest.mark.parametrize("end", ["done", "failed", "cancelled"])
def test_a_late_update_does_not_change_a_finished_activity(site, company, agent, end):
    id = opened(agent)
    update(agent, id, status=end, summary="Over.")
    before = state(agent, id)
    for late in ({"note": "One more thing."}, {"status": "running"}, waiting(site, hours=1)):
        assert end in agent.refused(409, "POST", f"/activities/{id}/updates", late)
    company.owner.refused(409, "POST", f"/activities/{id}/cancel", {"reason": "Too late."})
    company.owner.refused(409, "POST", f"/activities/{id}/refresh")
    assert state(agent, id) == before


def test_a_bad_update_is_refused_by_name(site, agent):
    id, wait = opened(agent), waiting(site, hours=1)
    for body, named in [
        ({}, "note"),
        ({"note": "  "}, "note"),
        ({"note": "x" * 16_001}, "note"),
        ({"status": "paused"}, "status"),
        ({"status": "done"}, "summary"),
        ({"summary": "Over."}, "summary"),
        (wait | {"review_at": None}, "review_at"),
        (wait | {"waiting_for": None}, "waiting_for"),
        (wait | {"status": "running"}, "waiting"),
        (wait | {"review_at": "2027-01-01T10:00:00"}, "review_at"),
        (wait | {"review_at": "0001-01-01T00:00:00+14:00"}, "review_at"),
        (waiting(site, hours=48, minutes=1), "48 hours"),
        ({"notes": "Hello"}, "notes"),
    ]:
        assert named in agent.refused(400, "POST", f"/activities/{id}/updates", body)
    assert len(state(agent, id)["history"]) == 1
    latest = update(agent, id, **waiting(site, hours=48))
    assert latest["status"] == "waiting"
    a_fast_clock = update(agent, id, **waiting(site, hours=48, seconds=3))
    waited = [datetime.fromisoformat(a_fast_clock[name]) for name in ("updated", "review_at")]
    assert waited[1] - waited[0] == timedelta(hours=48)


def test_only_a_web_address_is_a_resource(agent):
    for address in (
        "javascript:alert(1)",
        "ftp://a.example/",
        "//a.example",
        "https://",
        "http://[",
        "http://a/\n",
    ):
        assert "resource_url" in agent.refused(
            400, "POST", "/activities", {"title": "A", "resource_url": address}
        )


def test_a_request_that_is_sent_again_changes_nothing(agent):
    new = {"id": "pull/812", "title": "Review\0"}
    assert agent.post("/activities", new) == agent.post("/activities", new)
    agent.refused(409, "POST", "/activities", new | {"title": "Other"})
    path, end = "/activities/pull%2F812/updates", {"id": "u1", "status": "done", "summary": "Merged."}
    assert agent.post(path, end) == agent.post(path, end)
    assert "other content" in agent.refused(409, "POST", path, end | {"summary": "Closed."})
    assert agent.get("/activities/pull%2F812")["history_length"] == 2


def test_an_agent_reaches_only_its_own_activities(site, company, agent):
    id, other = opened(agent), started(company, "writer")
    other.refused(404, "POST", f"/activities/{id}/updates", {"note": "Mine now."})
    other.refused(404, "GET", f"/activities/{id}")
    other.refused(404, "POST", "/activities", {"title": "A part", "parent": id})
    other.refused(404, "POST", "/activities", {"title": "A", "conversation": talk(company.owner)})
    other.refused(409, "POST", "/activities", {"title": "Review pull request 812", "id": id})
    assert other.every("/activities") == []
    company.owner.refused(403, "POST", f"/activities/{id}/updates", {"note": "Done for you."})
    company.service.refused(403, "GET", "/activities")
    site.new_company().owner.refused(404, "GET", f"/activities/{id}")


def test_a_sub_activity_has_its_parents_conversation(company, agent):
    conversation = talk(company.owner)
    parent = opened(agent, conversation=conversation)
    part = state(agent, opened(agent, parent=parent))
    assert (part["conversation"], part["origin"]) == (conversation, "subagent")
    assert [one["id"] for one in company.owner.every("/activities", parent=parent)] == [part["id"]]
    elsewhere = {"title": "A", "parent": parent, "conversation": talk(company.owner)}
    assert "parent's conversation" in agent.refused(400, "POST", "/activities", elsewhere)


def test_an_agent_with_100_open_activities_and_no_memory_can_list_and_close_them(site, company, agent):
    caller = agent.caller
    for number in range(100):
        company.write(open_activity, caller, NewActivity(title=f"Job {number}", id=f"job-{number}"))
    agent.post("/activities", {"title": "Job 99", "id": "job-99"})

    with Agent(site.url, agent.key) as reborn:
        with pytest.raises(Conflict, match=r"100 open.*GET /api/v1/activities\?status=open.*close"):
            reborn.activity("One too many")
        forgotten = reborn.activities()
        assert {one.title for one in forgotten} == {f"Job {number}" for number in range(100)}
        forgotten[0].cancel("Lost in a restart.")
        assert reborn.activity("Now there is room").status == "running"


def test_with_the_capability_off_every_write_is_refused(company, agent):
    id = opened(agent)
    company.owner.patch("/agents/designer", {"capabilities": {"activities": False}})
    assert "capability" in agent.refused(403, "POST", "/activities", {"title": "Another"})
    agent.refused(403, "POST", f"/activities/{id}/updates", {"status": "done", "summary": "Over."})
    assert "capability" in company.owner.refused(409, "POST", f"/activities/{id}/refresh")
    company.owner.patch("/agents/designer", {"capabilities": {"activities": True}})
    assert update(agent, id, note="Back.")["latest"] == "Back."


def test_secrets_are_redacted_from_every_text(company, agent):
    conversation = talk(company.owner, title=TOKEN, url=f"https://a.example/?t={TOKEN}")
    company.owner.post(f"/conversations/{conversation}/messages", {"text": f"Use {TOKEN}"})
    id = opened(agent, f"Rotate {TOKEN}", resource_url=f"https://bot:{TOKEN}@example.com/")
    update(agent, id, note=TOKEN, status="failed", summary=TOKEN)
    assert TOKEN not in agent.refused(400, "POST", "/activities", {"title": "A", "id": TOKEN})
    stored = [state(agent, id), take(agent), agent.every("/conversations")]
    assert TOKEN not in str([*stored, agent.every(f"/conversations/{conversation}/messages")])
    assert stored[0]["title"] == "Rotate [redacted]"


def test_the_list_filters_and_pages(site, company, agent):
    ids = [opened(agent) for _ in range(5)]
    update(agent, ids[0], status="done", summary="Over.")
    update(agent, ids[1], **waiting(site, hours=1))
    update(agent, ids[2], **waiting(site, hours=-1))
    elsewhere = opened(started(company, "writer"))

    def listed(**filters):
        return [one["id"] for one in company.owner.every("/activities", limit=2, **filters)]

    assert listed() == [elsewhere, *ids[::-1]]
    assert listed(agent="designer", status="open") == ids[:0:-1]
    assert listed(status="done,waiting") == ids[2::-1]
    assert listed(overdue=True) == [ids[2]]
    assert "'opne'" in company.owner.refused(400, "GET", "/activities?status=opne")
    company.owner.refused(404, "GET", "/activities", agent="nobody")


def test_a_long_history_says_how_long_it_is(company, agent, monkeypatch):
    monkeypatch.setattr("wakelog.fleet.activities.reading.NEWEST_ENTRIES", 3)
    id, caller = opened(agent), agent.caller
    for number in range(5):
        company.write(update_activity, caller, id, Update(note=str(number)))
    found = state(agent, id)
    assert ([entry["text"] for entry in found["history"]], found["history_length"]) == (["2", "3", "4"], 6)
