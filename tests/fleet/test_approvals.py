import socket
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest

from tests.support.retention import sign_off
from tests.support.site import eventually
from wakelog.fleet.approvals import deciding

APPROVE, DENY = {"answer": "approved"}, {"answer": "denied"}
SECRET = "sk-ant-" + "a1b2c3d4" * 4


@pytest.fixture
def designer(company):
    return company.agent("designer", team="growth")


def test_request_and_answer_are_audit_entries_under_their_task(company, designer):
    work = {"task": "t1", "task_title": "Refunds", "run": "r1"}
    asked = designer.post(
        "/approvals", {"title": "Refund?", "detail": "It broke.", "amount_usd": 480, **work}
    )
    assert (asked["status"], asked["agent"], float(asked["amount_usd"])) == ("pending", "designer", 480)
    life = datetime.fromisoformat(asked["expires_at"]) - datetime.fromisoformat(asked["requested_at"])
    assert life == timedelta(hours=4)

    mia = company.member()
    answered = mia.post(f"/approvals/{asked['id']}/answer", DENY | {"reason": "Too much."})
    assert (answered["status"], answered["reason"], answered["answered_by"]) == (
        "denied",
        "Too much.",
        mia.id,
    )
    assert designer.get(f"/approvals/{asked['id']}") == answered

    answer, request = company.owner.search("is:audit category:approval task:Refunds run:r1 agent:designer")
    assert (request["id"], request["note"]) == (asked["event"], "It broke.")
    assert request["actor"] == {"kind": "agent", "id": "designer"}
    assert (answer["status"], answer["note"]) == ("denied", "Too much.")
    assert answer["actor"] == {"kind": "human", "id": mia.id}
    assert answer["payload"] == {"approval": asked["id"], "title": "Refund?", "amount_usd": 480}


def test_a_request_sent_twice_and_answered_by_many_at_once_has_one_decision(company, designer):
    people = [company.member(f"m{n}") for n in range(6)]
    request = {"id": "order-5521", "title": "Refund?"}
    with ThreadPoolExecutor(6) as pool:
        asked = list(pool.map(lambda _: designer.post("/approvals", request), range(6)))
        replies = list(
            pool.map(
                lambda n: people[n].request("POST", "/approvals/order-5521/answer", (APPROVE, DENY)[n % 2]),
                range(6),
            )
        )
    assert all(one == asked[0] for one in asked)
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 5
    (winner,) = (reply.json() for reply in replies if reply.is_success)
    assert company.owner.every("/approvals") == [winner] == [designer.post("/approvals", request)]
    assert [event["status"] for event in company.owner.search("category:approval")] == [
        winner["status"],
        "requested",
    ]


def test_an_id_with_other_content_or_from_another_agent_is_a_conflict(company, designer):
    designer.post("/approvals", {"id": "a/b", "title": "One"})
    assert designer.get("/approvals/a%2Fb")["title"] == "One"
    assert "other content" in designer.refused(409, "POST", "/approvals", {"id": "a/b", "title": "Two"})
    company.agent("writer").refused(409, "POST", "/approvals", {"id": "a/b", "title": "One"})


def test_a_long_poll_may_last_hours_and_ends_when_its_client_has_gone(site, company, designer):
    designer.post("/approvals", {"id": "a", "title": "Ship?"})
    watch = (company.number, "approvals", designer.id)
    with socket.create_connection(("127.0.0.1", site.port)) as connection:
        line = "GET /api/v1/approvals/a?wait=14400 HTTP/1.1"
        connection.sendall(f"{line}\r\nHost: x\r\nAuthorization: Bearer {designer.key}\r\n\r\n".encode())
        eventually(lambda: watch in site.store.signals._watches)
    eventually(lambda: watch not in site.store.signals._watches)


def test_a_long_poll_ends_with_the_answer_or_else_with_its_time(company, designer):
    designer.post("/approvals", {"id": "a", "title": "Ship?"})
    for wait in ("nan", -1, 86_401):
        assert "wait" in designer.refused(400, "GET", "/approvals/a", wait=wait)
    with ThreadPoolExecutor() as pool:
        polls = [pool.submit(who.get, "/approvals/a", wait=25) for who in (designer, company.owner)]
        started = time.monotonic()
        assert designer.get("/approvals/a", wait=0.3)["status"] == "pending"
        assert time.monotonic() - started >= 0.3
        company.owner.post("/approvals/a/answer", APPROVE)
        assert [poll.result(10)["status"] for poll in polls] == ["approved", "approved"]


def test_an_unanswered_request_expires_once_and_cannot_be_answered(site, company, designer):
    designer.post("/approvals", {"id": "a", "title": "Ship?", "expires_in": 60, "run": "r1"})
    site.clock.advance(seconds=61)
    assert "expired" in company.owner.refused(409, "POST", "/approvals/a/answer", APPROVE)
    assert designer.get("/approvals/a", wait=20)["status"] == "expired"
    site.sweep()
    (expiry,) = company.owner.search("type:approval.expired is:audit run:r1")
    assert expiry["actor"]["kind"] == "system"


def test_only_agents_ask_and_only_members_with_the_permission_answer(site, company, designer):
    designer.post("/approvals", {"id": "a", "title": "Ship?"})
    for who in (company.owner, company.service):
        who.refused(403, "POST", "/approvals", {"title": "Ship?"})
    barred = company.member("bo", permissions={"approve": False})
    for who in (designer, company.service, barred, company.member("al", "auditor")):
        who.refused(403, "POST", "/approvals/a/answer", APPROVE)
    writer, limited = company.agent("writer"), company.member("li", agents=["writer"])
    for who in (writer, limited, site.new_company().owner):
        who.refused(404, "GET", "/approvals/a")
        assert who.every("/approvals") == who.every("/approvals", agent="designer") == []
    limited.refused(404, "POST", "/approvals/a/answer", APPROVE)
    company.service.report({"type": "approval.answered", "status": "approved", "payload": {"approval": "a"}})
    assert designer.get("/approvals/a")["status"] == "pending"


def test_the_list_is_paged_and_filtered(company, designer):
    for number in range(5):
        designer.post("/approvals", {"id": f"a{number}", "title": "Ship?"})
    company.owner.post("/approvals/a2/answer", DENY)
    assert [one["id"] for one in company.owner.every("/approvals", status="pending", limit=3)] == [
        "a4", "a3", "a1", "a0",
    ]  # fmt: skip
    assert [one["id"] for one in designer.every("/approvals", status="denied")] == ["a2"]


def test_secrets_are_redacted_and_odd_text_is_kept(company, designer):
    asked = designer.post("/approvals", {"id": "a", "title": f"Use {SECRET}?", "detail": "退款\0"})
    answered = company.owner.post("/approvals/a/answer", DENY | {"reason": f"Not {SECRET}"})
    assert (asked["title"], asked["detail"]) == ("Use [redacted]?", "退款\0")
    assert answered["reason"] == "Not [redacted]"


@pytest.mark.parametrize(
    "bad",
    [
        {"title": "  "},
        {"title": "x" * 1001},
        {"expires_in": 0},
        {"expires_in": 1e12},
        {"amount_usd": "NaN"},
        {"amount_usd": -1},
        {"id": SECRET},
        {"id": "a\0"},
        {"run": "a\0"},
        {"titel": "x"},
    ],
    ids=lambda bad: next(iter(bad)),
)
def test_a_bad_request_names_its_field(company, designer, bad):
    assert next(iter(bad)) in designer.refused(400, "POST", "/approvals", {"title": "Ship?"} | bad)
    assert company.owner.search("category:approval") == []


def test_one_agent_cannot_flood_the_queue(company, designer, monkeypatch):
    monkeypatch.setattr(deciding, "MOST_PENDING", 1)
    designer.post("/approvals", {"title": "One"})
    assert "pending" in designer.refused(409, "POST", "/approvals", {"title": "Two"})
    company.agent("writer").post("/approvals", {"title": "Three"})


def test_an_answer_and_an_expiry_each_reach_the_inbox_once(site, company, designer):
    designer.post("/approvals", {"id": "a", "title": "Refund?"})
    designer.post("/approvals", {"id": "b", "title": "Ship?", "expires_in": 5})
    company.owner.post("/approvals/a/answer", DENY | {"reason": "Too much."})
    site.clock.advance(hours=5)
    site.sweep()
    assert [(item["kind"], item["detail"], item["text"]) for item in designer.get("/inbox")["items"]] == [
        (
            "approval",
            {"approval": "a", "status": "denied"},
            "Your request was denied: Refund?\nReason: Too much.",
        ),
        ("approval", {"approval": "b", "status": "expired"}, "Your request expired with no answer: Ship?"),
    ]


def test_a_linked_activity_waits_until_its_last_request_is_settled(site, company, designer):
    designer.post("/activities", {"id": "work", "title": "Refund order 5521"})
    for id, life in (("a", 600), ("b", 60)):
        designer.post("/approvals", {"id": id, "title": "Refund?", "activity": "work", "expires_in": life})
    company.owner.post("/approvals/a/answer", APPROVE)
    waiting = designer.get("/activities/work")
    assert (waiting["status"], waiting["waiting_for"]) == ("waiting", "approval")
    site.clock.advance(seconds=61)
    site.sweep()
    assert designer.get("/activities/work")["status"] == "running"
    assert [item["activity"] for item in designer.get("/inbox")["items"]] == ["work", "work"]


def test_an_activity_must_be_the_agents_own_and_a_finished_one_stays_finished(company, designer):
    designer.post("/activities", {"id": "work", "title": "Refund order 5521"})
    request = {"title": "Refund?", "activity": "work"}
    company.agent("writer").refused(404, "POST", "/approvals", request)
    designer.post("/approvals", request | {"id": "a"})
    designer.post("/activities/work/updates", {"status": "done", "summary": "Not needed."})
    designer.refused(409, "POST", "/approvals", request)
    company.owner.post("/approvals/a/answer", APPROVE)
    assert designer.get("/activities/work")["status"] == "done"
    assert len(company.owner.search("type:approval.requested")) == 1


def test_erasing_the_events_takes_their_words_from_the_queue_and_the_inbox(company, designer):
    for id, title in (("a", "Refund Zanzibar?"), ("b", "Ship?")):
        designer.post("/approvals", {"id": id, "title": title})
        company.owner.post(f"/approvals/{id}/answer", APPROVE | {"reason": f"Fine: {title}"})
    sign_off(company, "erase", "zanzibar")
    erased = designer.get("/approvals/a")
    assert (erased["status"], erased["title"], erased["reason"]) == ("approved", "[archived or erased]", None)
    assert [bool(item["text"]) for item in designer.get("/inbox")["items"]] == [False, True]
    assert "Zanzibar" not in company.page("/approvals", tab="history").text


@pytest.mark.parametrize("filler", ["word " * 200, "\n" * 9], ids=["long", "tall"])
def test_the_queue_says_when_it_shows_only_the_start_of_a_detail(company, designer, filler):
    designer.post("/approvals", {"id": "a/b", "title": "Ship?", "detail": f"Start{filler}the catch"})
    listed, whole = company.page("/approvals").text, company.page("/approvals/a%2Fb").text
    assert ("Read the rest" in listed, "the catch" in listed, "the catch" in whole) == (True, False, True)


def test_detail_may_be_an_object(company, designer):
    detail = {"order": 5521, "why": "Zerbrochen <b>", "password": "swordfish"}
    asked = designer.post("/approvals", {"title": "Refund?", "detail": detail})
    assert asked["detail"] == detail | {"password": "[redacted]"}
    assert company.owner.ids("payload.detail.order:5521") == [asked["event"]]
    assert "Zerbrochen &lt;b&gt;" in company.page("/approvals").text
