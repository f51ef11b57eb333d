import random
from datetime import timedelta

import pytest

from tests.support.site import eventually
from wakelog.fleet.agents.holds import set_holds
from wakelog.fleet.inbox import polling
from wakelog.model.times import timestamp
from wakelog.storage.reader import Reader
from wakelog.storage.schema.agents import agents

AGENT = "/agents/designer"
STATUS_AFTER = {
    "start": "sleeping", "unpause": "sleeping", "wake": "running", "stop": "stopped", "pause": "paused",
    "error": "error",
}  # fmt: skip


@pytest.fixture
def agent(company):
    return company.agent("designer")


def report(agent, *verbs, **fields):
    return agent.report(*({"type": f"lifecycle.{verb}", **fields} for verb in verbs))


def status(company):
    return company.owner.get(AGENT)["status"]


def history(company, field="status"):
    return [event.get(field) for event in reversed(company.owner.search("category:lifecycle"))]


def test_status_follows_the_newest_event_in_whatever_order_they_arrive(site, company):
    chance, events, expected = random.Random(3), [], {}
    for number in range(60):
        id, now = f"agent-{number}", "sleeping"
        for minute in range(chance.randint(1, 6)):
            verb = chance.choice([*STATUS_AFTER, "wake", "sleep", "sleep", "compactify"])
            now = STATUS_AFTER.get(verb, "sleeping" if (verb, now) == ("sleep", "running") else now)
            time = timestamp(site.clock() - timedelta(minutes=10 - minute))
            events.append({"type": f"lifecycle.{verb}", "agent": id, "time": time})
        expected[id] = now
    chance.shuffle(events)
    for start in range(0, len(events), 15):
        company.service.report(*events[start : start + 15])
    assert {agent["id"]: agent["status"] for agent in company.owner.every("/agents")} == expected


def test_events_of_one_moment_count_in_the_order_they_were_sent(site, company, agent):
    report(agent, "wake", "sleep", "wake", time=timestamp(site.clock()))
    assert (status(company), history(company, "wake_cycle")) == ("running", [1, 1, 2])


def test_a_new_agent_is_stopped_until_it_first_makes_contact(company, agent):
    company.service.report({"type": "agent.hired", "agent": "designer"})
    assert (status(company), company.owner.get(AGENT)["last_seen"]) == ("stopped", None)
    assert "stopped" in company.owner.refused(409, "POST", f"{AGENT}/triggers", {})
    agent.report({"type": "task.started"})
    assert status(company) == "sleeping"
    assert company.owner.get(AGENT)["last_seen"] is not None


def test_polling_counts_as_being_seen(site, company, agent, monkeypatch):
    monkeypatch.setattr(polling, "_NOTING_SECONDS", 0)
    agent.get("/inbox")
    site.clock.advance(minutes=5)
    later = timestamp(site.clock())
    agent.get("/inbox")
    eventually(lambda: company.owner.get(AGENT)["last_seen"] >= later)


def test_starting_queues_one_initial_trigger(company, agent):
    for order in ("start", "stop", "start"):
        company.owner.post(f"{AGENT}/{order}")
    assert (status(company), history(company)) == ("sleeping", ["start", "stop", "start"])
    assert [item["trigger"] for item in agent.get("/inbox")["items"]] == ["initial"]


def test_an_error_blocks_nothing(company, agent):
    assert report(agent, "wake", "error", "sleep")["held"] == []
    assert status(company) == "error"
    company.owner.post(f"{AGENT}/triggers", {})
    assert len(agent.get("/inbox")["items"]) == 1


def test_cycles_are_counted_where_the_sender_does_not(company, agent):
    report(agent, "start", "wake", "compactify", "sleep", "memory_index", "wake", "error", "sleep")
    report(agent, "wake", wake_cycle=40)
    report(agent, "sleep", "wake", "error")
    company.owner.post(f"{AGENT}/pause")
    assert history(company, "wake_cycle") == [None, 1, 1, 1, None, 2, 2, 2, 40, 40, 41, 41, None]
    assert company.owner.ids("category:lifecycle") == [item["id"] for item in company.owner.every("/feed")]


@pytest.mark.parametrize(
    ("order", "held", "lift"), [("pause", "paused", "unpause"), ("stop", "stopped", "start")]
)
def test_an_agent_cannot_lift_a_hold(site, company, agent, order, held, lift):
    for _ in "12":
        assert company.owner.post(f"{AGENT}/{order}")["hold"] == held
    ahead = timestamp(site.clock() + timedelta(minutes=4))
    assert report(agent, "start", "unpause", "wake", "stop", time=ahead)["held"] == ["designer"]
    assert (status(company), agent.get(AGENT)["hold"], len(history(company))) == (held, held, 5)
    freed = company.owner.post(f"{AGENT}/{lift}")
    assert (freed["status"], freed["hold"], report(agent, "wake")["held"]) == ("sleeping", None, [])
    assert status(company) == "running"


def test_an_agents_own_pause_is_no_hold(company, agent):
    assert report(agent, "pause")["held"] == []
    company.owner.post(f"{AGENT}/triggers", {})
    assert agent.get("/inbox")["items"] == []
    report(agent, "unpause")
    assert len(agent.get("/inbox")["items"]) == 1


def test_orders_that_make_no_sense_are_refused(company, agent):
    company.owner.post(f"{AGENT}/stop")
    assert "nothing to pause" in company.owner.refused(409, "POST", f"{AGENT}/pause")
    assert "Start it" in company.owner.refused(409, "POST", f"{AGENT}/unpause")


def test_a_members_hold_and_a_budgets_are_lifted_apart(company, agent):
    company.write(set_holds, "budget", {"designer": "paused", "nobody": "paused"})
    assert company.owner.post(f"{AGENT}/pause")["held_by"] == ["member", "budget"]
    company.write(set_holds, "budget", {"designer": "stopped"})
    assert status(company) == "stopped"
    for order in ("start", "unpause"):
        assert "Top it up" in company.owner.refused(409, "POST", f"{AGENT}/{order}")
    company.write(set_holds, "budget", {"designer": None})
    assert (status(company), company.owner.get(AGENT)["held_by"]) == ("paused", ["member"])
    assert company.owner.post(f"{AGENT}/unpause")["status"] == "sleeping"
    assert history(company) == ["pause", "pause", "stop", "pause", "unpause"]


def test_wakes_without_work_are_kept_until_the_agent_does_some(company, agent):
    def idle_wakes():
        return company.read(Reader.find, agents, "designer").idle_wakes or []

    report(agent, *["wake", "sleep"] * 3, trigger="scheduled_task")
    report(agent, "wake", "sleep", trigger="user_message")
    agent.report({"type": "run.ended", "usage": {"input_tokens": 900}})
    assert len(idle_wakes()) == 3
    agent.report({"type": "task.completed"})
    assert idle_wakes() == []


def test_the_count_of_cycles_never_passes_what_an_event_can_hold(company, agent):
    report(agent, "wake", wake_cycle=10**12)
    report(agent, "wake")
    assert [item["wake_cycle"] for item in company.owner.every("/feed")] == [10**12, 10**12]


def test_a_route_without_a_body_refuses_fields_and_does_nothing(company):
    company.agent("designer")
    for path in ("/agents/designer/retire", "/retention/run"):
        assert "dry_run" in company.owner.refused(400, "POST", path, {"dry_run": True})
    assert company.owner.post("/agents/designer/pause", {})["retired"] is None
