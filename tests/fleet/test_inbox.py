import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.site import Api, eventually
from wakelog.fleet.inbox import triggers
from wakelog.fleet.inbox.delivery import Delivery, deliver, withdraw_about
from wakelog.model.inbox import LEASE_SECONDS

TRIGGERS = "/agents/designer/triggers"
TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def agent(company):
    agent = company.agent("designer")
    assert take(agent) == []
    return agent


def take(agent, **params):
    return agent.get("/inbox", **params)["items"]


def texts(items):
    return [item["text"] for item in items]


def until_waiting(site, company):
    eventually(lambda: (company.number, "inbox", "designer") in site.store.signals._watches)


def test_a_trigger_arrives_once_and_goes_when_it_is_acknowledged(site, company, agent):
    sent = company.owner.post(TRIGGERS, {"trigger": "forum_post", "text": "Hello", "detail": {"topic": 7}})
    (item,) = take(agent)
    assert item == sent | {"attempts": 1}
    assert (item["kind"], item["trigger"], item["detail"]) == ("trigger", "forum_post", {"topic": 7})
    assert item["sender"] == {"kind": "human", "id": company.owner.id}
    assert take(agent) == []
    assert agent.post("/inbox/ack", {"ids": [item["id"], "unknown", "\0"]}) == {"count": 1}
    site.clock.advance(hours=1)
    assert take(agent) == []


def test_an_item_comes_back_when_its_lease_ends_unless_it_is_extended(site, company, agent):
    ids = {"ids": [company.owner.post(TRIGGERS, {})["id"]]}
    assert agent.post("/inbox/extend", ids) == {"count": 0}
    take(agent)
    site.clock.advance(seconds=LEASE_SECONDS - 10)
    assert agent.post("/inbox/extend", ids) == {"count": 1}
    site.clock.advance(seconds=LEASE_SECONDS - 10)
    assert take(agent) == []
    site.clock.advance(seconds=9.8)
    assert [item["attempts"] for item in take(agent, wait=20)] == [2]


def test_a_released_item_keeps_its_place(company, agent):
    for text in "ab":
        company.owner.post(TRIGGERS, {"text": text})
    agent.post("/inbox/release", {"ids": [take(agent, limit=1)[0]["id"]]})
    assert texts(take(agent)) == ["a", "b"]


def test_a_paused_agents_triggers_arrive_in_order_on_resume_across_a_restart(new_site):
    site = new_site()
    company = site.new_company()
    agent = company.agent("designer")
    company.owner.post("/agents/designer/pause")
    for text in "cab":
        company.owner.post(TRIGGERS, {"id": text, "text": text})
    assert take(agent) == []
    site.restart()
    assert [item["id"] for item in company.owner.every(TRIGGERS, limit=2)] == ["c", "a", "b"]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(take, agent, wait=20)
        until_waiting(site, company)
        company.owner.post("/agents/designer/unpause")
        assert texts(waiting.result()) == ["c", "a", "b"]


def test_copies_of_an_agent_never_share_an_item(company, agent):
    company.write(deliver, [Delivery("designer", "trigger", text=str(n)) for n in range(30)])
    with ThreadPoolExecutor(6) as pool:
        taken = [item for items in pool.map(lambda _: take(agent, limit=3), range(12)) for item in items]
    assert sorted(map(int, texts(taken))) == list(range(30))


def test_a_trigger_ends_a_wait_at_once_on_whichever_node_holds_it(site, new_site, company, agent):
    node = new_site(db=site.settings.db) if site.store.database.postgres else site
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(take, Api(node, agent.key), wait=25)
        until_waiting(node, company)
        company.owner.post(TRIGGERS, {"text": "Now"})
        assert texts(waiting.result()) == ["Now"]


def test_a_wait_ends_empty_when_its_time_is_up(agent):
    began = time.monotonic()
    assert take(agent, wait=0.2) == []
    assert time.monotonic() - began >= 0.2


def test_a_poll_whose_client_has_gone_takes_nothing(site, company, agent):
    with socket.create_connection(("127.0.0.1", site.port)) as connection:
        head = f"GET /api/v1/inbox?wait=60 HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {agent.key}\r\n\r\n"
        connection.sendall(head.encode())
        until_waiting(site, company)
    eventually(lambda: (company.number, "inbox", "designer") not in site.store.signals._watches)
    company.owner.post(TRIGGERS, {})
    assert [item["attempts"] for item in take(agent)] == [1]


def test_retiring_an_agent_ends_its_open_poll(site, company, agent):
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(agent.request, "GET", "/inbox", wait=25)
        until_waiting(site, company)
        company.owner.post("/agents/designer/retire")
        assert waiting.result().status_code == 401


def test_a_named_trigger_is_safe_to_repeat_even_after_it_was_handled(company, agent):
    trigger = {"id": "order/7", "trigger": "custom_event", "detail": {"a": 1, "b": 2}}
    sent = company.owner.post(TRIGGERS, trigger)
    agent.post("/inbox/ack", {"ids": [item["id"] for item in take(agent)]})
    assert company.owner.post(TRIGGERS, trigger | {"detail": {"b": 2, "a": 1}}) == sent
    assert take(agent) == []
    assert "other content" in company.owner.refused(409, "POST", TRIGGERS, trigger | {"detail": {}})


def test_an_agent_can_message_another_but_not_pose_as_anyone(company, agent):
    writer = company.agent("writer")
    writer.post(TRIGGERS, {"trigger": "assistant_message", "text": "Yours", "detail": {"from": "boss"}})
    writer.refused(403, "POST", TRIGGERS, {"trigger": "user_message"})
    writer.refused(403, "GET", TRIGGERS)
    writer.refused(404, "POST", "/agents/nobody/triggers", {"trigger": "assistant_message"})
    (item,) = take(agent)
    assert (item["detail"], item["sender"]) == ({"from": "writer"}, {"kind": "agent", "id": "writer"})
    assert writer.post("/inbox/ack", {"ids": [item["id"]]}) == {"count": 0}
    assert company.owner.search("Yours") == []


def test_members_see_what_is_queued_but_not_its_private_parts(company, agent):
    private = {"conversation": "talk", "text": "My salary", "detail": {"message": "m1"}}
    company.write(deliver, [Delivery("designer", "trigger", "user_message", **private)])
    (item,) = company.owner.every(TRIGGERS)
    assert (item["trigger"], item["text"], item["conversation"], item["detail"]) == (
        "user_message",
        None,
        None,
        {},
    )
    company.owner.refused(403, "GET", "/inbox")


def test_secrets_never_reach_the_inbox(company, agent):
    company.owner.post(TRIGGERS, {"text": f"Use {TOKEN}\0", "detail": {"password": "hunter2", "n": "\0"}})
    (item,) = take(agent)
    assert (item["text"], item["detail"]) == ("Use [redacted]\0", {"password": "[redacted]", "n": "\0"})


def test_bad_triggers_and_polls_are_refused_by_name(company, agent, monkeypatch):
    deep = {}
    for _ in range(40):
        deep = {"a": deep}
    assert "trigger" in company.owner.refused(400, "POST", TRIGGERS, {"trigger": "nudge"})
    assert "deep" in company.owner.refused(400, "POST", TRIGGERS, {"detail": deep})
    assert "64 KiB" in company.owner.refused(413, "POST", TRIGGERS, {"text": "x" * 70_000})
    assert "letter" in agent.refused(400, "GET", "/inbox", kind="letter")
    for wait in ("-1", "nan", "1e9"):
        assert "wait" in agent.refused(400, "GET", "/inbox", wait=wait)
    monkeypatch.setattr(triggers, "MOST_QUEUED", 1)
    company.owner.post(TRIGGERS, {})
    assert "waiting" in company.owner.refused(429, "POST", TRIGGERS, {})


def test_an_activity_has_one_reminder_and_items_can_be_withdrawn(company, agent):
    for text in ("first", "second"):
        company.write(deliver, [Delivery("designer", "reminder", activity=id, text=text) for id in "ab"])
    others = [Delivery("designer", "refresh", activity="a", text="refresh"), Delivery("nobody", "trigger")]
    company.write(deliver, others)
    company.write(withdraw_about, ["a"], "reminder")
    assert take(agent, kind="trigger,approval") == []
    assert [(item["activity"], item["text"]) for item in take(agent)] == [("b", "second"), ("a", "refresh")]


def test_a_full_page_of_the_inbox_says_that_there_may_be_more(company, agent):
    for text in "abcd":
        company.owner.post(TRIGGERS, {"text": text})
    assert texts(agent.every("/inbox", limit=2, wait=3600)) == list("abcd")


def test_the_queue_on_an_agents_page_names_each_sender(company, agent):
    mia = company.member("mia")
    mia.patch("/members/mia", {"name": "Mia Moreno"})
    mia.post(TRIGGERS, {})
    assert "from Mia Moreno" in company.page("/agents/designer").text
