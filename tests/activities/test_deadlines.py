from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from tests.support.activities import later, opened, started, state, take, talk, update, wait_in_bulk, waiting
from tests.support.site import eventually


def overdue(site, agent, reminders=1, **fields):
    id = opened(agent, **fields)
    update(agent, id, **waiting(site, hours=1))
    for _ in range(reminders):
        later(site, hours=1, seconds=1)
    return id


def test_five_hourly_reminders_go_unanswered_and_the_activity_is_abandoned(site, company, agent):
    conversation = talk(company.owner)
    id = overdue(site, agent, reminders=0, conversation=conversation)
    for number in range(1, 6):
        later(site, minutes=58)
        assert take(agent) == []
        later(site, minutes=2, seconds=1)
        (item,) = take(agent)
        assert (item["kind"], item["activity"], item["conversation"]) == ("reminder", id, conversation)
        assert item["text"].startswith(f"Reminder {number} of 5")
    later(site, minutes=58)
    assert state(agent, id)["status"] == "waiting"
    later(site, minutes=3)
    found = state(agent, id)
    assert (found["status"], found["history"][-1]["text"]) == ("cancelled", "Abandoned: no one was answering")
    assert take(agent) == []
    assert company.owner.every(f"/conversations/{conversation}/messages") == []


def test_the_server_reminds_by_itself(site, agent):
    id = opened(agent)
    update(agent, id, **waiting(site, milliseconds=200))
    assert [item["activity"] for item in agent.get("/inbox", wait=20)["items"]] == [id]


def test_the_inbox_holds_one_reminder_for_an_activity(site, agent):
    overdue(site, agent, reminders=3)
    (item,) = take(agent)
    assert item["text"].startswith("Reminder 3 of 5")


def test_any_update_ends_the_series_and_the_activity_keeps_a_deadline(site, agent):
    id = overdue(site, agent, reminders=4)
    answered = update(agent, id, note="Still no reply.")
    assert (answered["status"], answered["reminders"], answered["overdue"]) == ("waiting", 0, False)
    later(site, hours=47)
    assert take(agent) == []
    later(site, hours=2)
    assert take(agent)[0]["text"].startswith("Reminder 1 of 5")


def test_a_reminder_is_to_be_kept_from_a_customer(site, company, agent):
    inside = overdue(site, agent, conversation=talk(company.owner))
    ticket = overdue(
        site, agent, conversation=talk(company.owner, url="https://desk.example/7"), origin="subagent"
    )
    channel = overdue(site, agent, origin="channel")
    discreet = {item["activity"]: "do not mention" in item["text"] for item in take(agent)}
    assert discreet == {inside: False, ticket: True, channel: True}


def test_a_close_that_races_the_last_reminder_leaves_one_final_state(site, company, agent):
    ids = [opened(agent) for _ in range(12)]
    for id in ids:
        update(agent, id, **waiting(site, hours=1))
    for _ in range(5):
        later(site, hours=1, seconds=1)

    def close(id):
        if id == ids[5]:
            later(site, hours=1, seconds=1)
        return agent.request("POST", f"/activities/{id}/updates", {"status": "done", "summary": "Over."})

    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(close, ids))
    assert {reply.status_code for reply in replies} == {201, 409}
    for id, reply in zip(ids, replies, strict=True):
        end, found = "done" if reply.is_success else "cancelled", state(agent, id)
        assert found["status"] == end
        assert [entry["kind"] for entry in found["history"]][-2:] == ["reminder", end]
    assert len(company.owner.search("category:activity status:done,cancelled")) == len(ids)
    assert take(agent) == []


def test_after_six_hours_of_downtime_400_activities_get_one_reminder_each(new_site):
    site = new_site()
    company = site.new_company()
    agents = [started(company, f"agent-{number}") for number in range(4)]
    for agent in agents:
        company.write(wait_in_bulk, agent.caller, site.clock() + timedelta(hours=1))
    site.stop()
    site.clock.advance(hours=7)
    site.start()

    eventually(lambda: all(one["reminders"] for one in company.owner.every("/activities", limit=1000)))
    site.sweep()
    found = company.owner.every("/activities", limit=1000)
    assert [(one["status"], one["reminders"]) for one in found] == [("waiting", 1)] * 400
    assert sorted(item["activity"] for agent in agents for item in take(agent)) == sorted(
        one["id"] for one in found
    )


def test_an_agent_paused_over_a_weekend_gets_one_reminder_on_resume(site, company, agent):
    id = overdue(site, agent, reminders=0)
    company.owner.post("/agents/designer/pause")
    for _ in range(8):
        later(site, hours=8)
    assert state(agent, id)["reminders"] == 0
    company.owner.post("/agents/designer/unpause")
    site.sweep()
    assert [(item["kind"], item["activity"]) for item in take(agent)] == [("reminder", id)]
    assert state(agent, id)["status"] == "waiting"


def test_a_pause_does_not_use_up_the_last_hour(site, company, agent):
    id = overdue(site, agent, reminders=5)
    later(site, minutes=20)
    agent.report({"type": "lifecycle.pause", "time": site.clock().isoformat()})
    later(site, days=2)
    agent.report({"type": "lifecycle.unpause", "time": site.clock().isoformat()})
    later(site, minutes=38)
    assert state(agent, id)["status"] == "waiting"
    later(site, minutes=3)
    assert state(agent, id)["status"] == "cancelled"


def test_seven_idle_days_cancel_a_running_activity_not_counting_a_pause(site, company, agent):
    id = opened(agent)
    later(site, days=6)
    update(agent, id, note="Still at it.")
    later(site, days=6)
    company.owner.post(f"/activities/{id}/refresh")
    company.owner.post("/agents/designer/pause")
    later(site, days=20)
    company.owner.post("/agents/designer/unpause")
    later(site, hours=23)
    assert state(agent, id)["status"] == "running"
    later(site, hours=2)
    found = state(agent, id)
    assert (found["status"], found["refresh_pending"]) == ("cancelled", False)
    assert "seven days" in found["summary"]
    assert take(agent) == []


def test_retiring_an_agent_cancels_what_it_had_open(company, agent):
    id = opened(agent)
    company.owner.post("/agents/designer/pause")
    company.owner.post("/agents/designer/retire")
    assert state(company.owner, id)["summary"] == "Cancelled: the agent was retired"


def test_an_activity_and_its_history_are_deleted_30_days_after_the_end(site, company, agent):
    update(agent, opened(agent, id="old"), status="done", summary="Over.")
    later(site, days=29, hours=23)
    assert state(agent, "old")["history_length"] == 2
    later(site, hours=2)
    agent.refused(404, "GET", "/activities/old")
    assert len(state(agent, opened(agent, id="old"))["history"]) == 1


def test_a_legal_hold_keeps_it_until_the_hold_is_lifted(site, company, agent):
    id = opened(agent)
    update(agent, id, status="done", summary="Over.")
    company.owner.patch("/settings/retention", {"legal_hold": True})
    later(site, days=40)
    assert state(agent, id)["summary"] == "Over."
    company.owner.patch("/settings/retention", {"legal_hold": False})
    site.sweep()
    agent.refused(404, "GET", f"/activities/{id}")
