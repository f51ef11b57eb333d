from datetime import timedelta

from tests.support.activities import later, opened, state, take, talk, update
from wakelog.fleet.activities.approvals import resume_after_approval, wait_for_approval


def test_a_refresh_reaches_the_agent_and_is_pending_until_it_answers(company, agent):
    conversation = talk(company.owner)
    id = opened(agent, conversation=conversation)
    assert company.owner.post(f"/activities/{id}/refresh")["refresh_pending"]

    (item,) = take(agent)
    assert (item["kind"], item["activity"], item["conversation"]) == ("refresh", id, conversation)
    assert "Review pull request 812" in item["text"]
    found = state(company.owner, id)
    assert found["refresh_pending"]
    assert (found["history"][-1]["kind"], found["history"][-1]["text"]) == (
        "refresh",
        "Olivia Owner asked for an update",
    )
    assert not update(agent, id, note="Halfway.")["refresh_pending"]


def test_a_refresh_that_is_answered_before_it_is_taken_costs_no_turn(company, agent):
    id = opened(agent)
    company.owner.post(f"/activities/{id}/refresh")
    update(agent, id, note="Halfway.")
    assert take(agent) == []


def test_each_person_can_refresh_each_activity_once_a_minute(site, company, agent):
    first, second = (f"/activities/{opened(agent)}/refresh" for _ in range(2))
    company.owner.post(first)
    refusal = company.owner.request("POST", first)
    assert refusal.status_code == 429
    assert 0 < int(refusal.headers["Retry-After"]) <= 60
    company.owner.post(second)
    company.member().post(first)
    later(site, seconds=61)
    company.owner.post(first)


def test_a_refresh_says_why_it_cannot_be_sent_and_uses_no_allowance(company, agent):
    path = f"/activities/{opened(agent)}/refresh"
    for order, status, undo in (("pause", "paused", "unpause"), ("stop", "stopped", "start")):
        company.owner.post(f"/agents/designer/{order}")
        assert status in company.owner.refused(409, "POST", path)
        company.owner.post(f"/agents/designer/{undo}")
    assert "message" in company.member("ann", "auditor").refused(403, "POST", path)
    assert "activities" in company.member("bo", permissions={"activities": False}).refused(403, "POST", path)
    company.member("cy", agents=[]).refused(404, "POST", path)
    agent.refused(403, "POST", path)
    company.owner.post(path)


def test_a_manager_cancels_with_a_reason(company, agent):
    id = opened(agent)
    path = f"/activities/{id}/cancel"
    company.member().refused(403, "POST", path, {"reason": "No."})
    assert "reason" in company.owner.refused(400, "POST", path, {})
    cancelled = company.owner.post(path, {"reason": "The order was withdrawn."})
    assert (cancelled["status"], cancelled["summary"]) == ("cancelled", "The order was withdrawn.")
    (event,) = company.owner.search("type:activity.cancelled")
    assert event["actor"] == {"kind": "human", "id": company.owner.id}
    assert "withdrawn" not in str(event)


def test_an_activity_waits_until_its_last_approval_is_settled(site, company, agent):
    id, expires = opened(agent), site.clock() + timedelta(hours=4)
    for approval in ("first", "second"):
        company.write(wait_for_approval, agent.caller, id, approval, expires)
    company.write(resume_after_approval, id, "second", "approved")
    assert state(agent, id)["waiting_for"] == "approval"
    company.write(resume_after_approval, id, "first", "denied")
    assert state(agent, id)["status"] == "running"

    before = update(agent, id, status="done", summary="Over.")
    company.write(resume_after_approval, id, "first", "expired")
    assert state(agent, id)["latest"] == before["latest"]
