import json
from datetime import timedelta

import pytest
from standardwebhooks import WebhookVerificationError

from tests.support.site import Api, eventually
from wakelog.fleet.alerts import matches, progress
from wakelog.model.times import system_clock, timestamp

LOOPBACK = ("127.0.0.1/32",)


def failed(id, **fields):
    return {"id": id, "type": "task.failed", "agent": "designer", **fields}


def ago(**amount):
    return timestamp(system_clock() - timedelta(**amount))


def subscribe(member, receiver, q="status:failed", **fields):
    return member.post("/webhooks", {"url": receiver.url, "q": q, **fields})


def state(company, hook):
    return company.owner.get(f"/webhooks/{hook['id']}")


def test_a_match_arrives_signed_with_its_sentence(company, receiver):
    company.agent("designer", name="Dee")
    company.service.report(failed("before"))
    hook = subscribe(company.owner, receiver)
    company.service.report({"type": "task.completed"}, failed("größe/1", task="t", task_title="Größe"))

    assert receiver.ids_up_to("größe/1") == ["größe/1"]
    message = receiver.requests[0].verified(hook["secret"])
    assert message["data"] == company.owner.search("id:größe/1")[0]
    assert (message["type"], message["text"]) == ("task.failed", "Dee failed at Größe")
    assert "Größe" in company.page(message["url"].removeprefix(company.site.url)).text
    with pytest.raises(WebhookVerificationError):
        receiver.requests[0].verified(subscribe(company.owner, receiver)["secret"])


def test_a_receiver_that_fails_twice_gets_it_under_one_id_without_private_text(company, receiver):
    agent, receiver.statuses = company.agent(), [500, 503]
    hook = subscribe(company.owner, receiver, "category:activity")
    chat = company.owner.post("/conversations", {"agent": "designer"})["id"]
    agent.post("/activities", {"title": "Merger with Initech", "conversation": chat})

    eventually(lambda: state(company, hook)["delivered"])
    assert len({request.headers["webhook-id"] for request in receiver.requests}) == 1
    assert [request.verified(hook["secret"])["type"] for request in receiver.requests] == [
        "activity.opened"
    ] * 3
    assert not any(b"Initech" in request.body for request in receiver.requests)
    tries = company.owner.every(f"/webhooks/{hook['id']}/tries")
    assert [(one["attempt"], one["status"], one["delivered"]) for one in tries] == [
        (3, 200, True),
        (2, 503, False),
        (1, 500, False),
    ]
    assert (state(company, hook)["failures"], state(company, hook)["error"]) == (0, None)


def test_the_back_off_doubles_up_to_ten_minutes():
    assert [progress.back_off(n).total_seconds() for n in (1, 2, 3, 10, 11, 10**6)] == [
        1,
        2,
        4,
        512,
        600,
        600,
    ]


def test_events_come_once_in_the_order_of_the_log_whatever_their_times(company, receiver, monkeypatch):
    monkeypatch.setattr(matches, "STEP", 170)
    hook = subscribe(company.owner, receiver)
    hours = [0, 3, 900, 0, 1, 50]
    events = [
        failed(f"e{n}", time=ago(hours=hours[n % 6] + n // 200 * n), sensitive=n % 7 == 0) for n in range(260)
    ]
    company.service.post("/events", [failed(f"old{n}") for n in range(150)], **{"import": "true"})
    company.service.report(*events, *[{"type": "task.started"}] * 400, failed("last"))

    assert receiver.ids_up_to("last", 40) == [*(event["id"] for event in events), "last"]
    eventually(lambda: state(company, hook)["delivered"] == 261)
    assert len(company.owner.every(f"/webhooks/{hook['id']}/tries")) == progress.TRIES_KEPT
    assert company.owner.search("type:audit.viewed payload.via:webhook")


def test_what_waited_is_sent_though_it_was_archived_or_left_the_querys_period(company, site, receiver):
    receiver.status = 500
    hook = subscribe(company.owner, receiver, "status:failed (since:1h OR stale)")
    company.service.report(failed("first"), failed("old", time=ago(days=100), note="stale"), failed("last"))
    assert company.owner.post("/retention/run")["archived"] == 1
    eventually(lambda: state(company, hook)["failures"])
    site.clock.advance(hours=2)
    receiver.status = 200
    assert receiver.ids_up_to("last") == ["first", "old", "last"]


def test_a_receiver_that_hangs_holds_up_no_other(company, new_receiver):
    slow, quick = new_receiver(), new_receiver()
    slow.open.clear()
    stuck, _ = subscribe(company.owner, slow), subscribe(company.owner, quick)
    for id in ("a", "b"):
        company.service.report(failed(id))
        quick.ids_up_to(id)
    assert (slow.ids, company.owner.every(f"/webhooks/{stuck['id']}/tries")) == (["a"], [])
    slow.open.set()
    assert slow.ids_up_to("b") == ["a", "b"]


def test_an_event_that_is_never_taken_can_be_skipped(company, receiver):
    receiver.status = 422
    hook = subscribe(company.owner, receiver)
    assert "not failing" in company.owner.refused(409, "POST", f"/webhooks/{hook['id']}/skip")
    company.service.report({"type": "task.started"}, failed("bad"))
    assert "422" in eventually(lambda: state(company, hook)["error"])
    company.owner.post(f"/webhooks/{hook['id']}/skip")
    receiver.status = 200
    company.service.report(failed("good"))
    assert receiver.ids_up_to("good") == ["good"]
    assert company.owner.search("type:admin.webhook_skipped")


def test_it_sees_what_its_creator_sees_now_and_ends_with_them(company, receiver):
    company.agent("designer"), company.agent("buyer")
    ada = company.member("ada", "admin")
    subscribe(ada, receiver, "status:failed OR type:admin.member_changed")
    company.service.report(failed("both", agent="buyer"))
    receiver.ids_up_to("both")
    company.owner.patch("/members/ada", {"agents": ["designer"], "permissions": {"audit": False}})
    company.service.report(failed("hidden", agent="buyer"), failed("own"))
    assert receiver.ids_up_to("own") == ["both", "own"]

    company.owner.patch("/members/ada", {"permissions": {"log": False}})
    company.service.report(failed("unread"))
    seq = company.owner.search("id:unread")[0]["seq"]
    eventually(lambda: company.owner.every("/webhooks")[0]["position"] >= seq)
    assert receiver.ids == ["both", "own"]

    company.owner.delete("/members/ada")
    assert company.owner.every("/webhooks") == []
    assert len(company.owner.search("type:admin.webhook_deleted")) == 1


def test_a_redirect_is_a_failure(company, new_receiver):
    first, elsewhere = new_receiver(), new_receiver()
    first.status, first.location = 307, elsewhere.url
    outcome = company.owner.post(f"/webhooks/{subscribe(company.owner, first)['id']}/test")
    assert (outcome["delivered"], outcome["status"], elsewhere.requests) == (False, 307, [])
    assert "Redirects are not followed" in outcome["error"]


def test_slack_gets_a_sentence_in_which_agents_text_stays_text(company, receiver):
    path = "/services/T000/B000/onlySlackShouldKnow"
    hook = company.owner.post(
        "/webhooks", {"url": receiver.url + path, "q": "status:failed", "format": "slack"}
    )
    words = "<!channel> & <https://evil.example|*click*>"
    company.service.report(failed("e", task="t", task_title=words, note=words))

    message = eventually(lambda: receiver.requests)[0].verified(hook["secret"])
    escaped = "&lt;!channel&gt; &amp; &lt;https://evil.example|*click*&gt;"
    assert (message["text"], message["mrkdwn"]) == (f"designer failed at {escaped}", False)
    assert [(block["text"]["type"], block["text"]["text"]) for block in message["blocks"][:2]] == [
        ("plain_text", message["text"]),
        ("plain_text", escaped),
    ]
    assert receiver.requests[0].path.endswith(path)
    company.owner.refused(400, "PATCH", f"/webhooks/{hook['id']}", {"format": "json"})
    shown = [hook, company.owner.every("/webhooks"), company.owner.search()]
    pages = [company.page(page).text for page in ("/settings/alerts", f"/settings/alerts/{hook['id']}")]
    assert "onlySlack" not in json.dumps([shown, pages])


def test_delivery_goes_on_after_a_restart(new_site, receiver):
    site = new_site(webhook_allow=LOOPBACK)
    company = site.new_company()
    hook, receiver.statuses, receiver.status = subscribe(company.owner, receiver), [200], 500
    company.service.report(failed("a"), failed("b"), failed("c"))
    eventually(lambda: state(company, hook)["failures"])
    site.stop()
    receiver.status = 200
    site.start()
    assert receiver.ids_up_to("c") == ["a", "b", "c"]


@pytest.mark.parametrize("backend", ["postgres"], indirect=True)
def test_two_nodes_deliver_each_event_once(new_site, new_receiver):
    one = new_site(webhook_allow=LOOPBACK)
    other, company = new_site(db=one.settings.db, webhook_allow=LOOPBACK), one.new_company()
    receivers = [new_receiver() for _ in range(4)]
    for receiver in receivers:
        subscribe(company.owner, receiver)
    ids = []
    for round, sender in enumerate([company.service, Api(other, company.service.key)] * 3):
        ids += (new := [f"e{round}-{n}" for n in range(15)])
        sender.report(*map(failed, new))
        receivers[round % 4].ids_up_to(new[0])
    assert [receiver.ids_up_to(ids[-1]) for receiver in receivers] == [ids] * 4


def test_a_node_that_dies_in_a_delivery_loses_nothing(new_node, new_site, receiver):
    node = new_node("--webhook-allow", LOOPBACK[0])
    owner = node.init()
    node.start()
    subscribe(owner, receiver)
    receiver.open.clear()
    owner.report({"id": "a", "type": "task.failed"}, {"id": "b", "type": "task.failed"})
    receiver.ids_up_to("a")
    node.kill()
    receiver.open.set()

    new_site(data=node.data, db=node.db, webhook_allow=LOOPBACK).clock.ahead = progress.LEASE
    assert receiver.ids_up_to("b") == ["a", "a", "b"]
    assert receiver.requests[0].headers["webhook-id"] == receiver.requests[1].headers["webhook-id"]
