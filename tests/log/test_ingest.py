import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from urllib.parse import quote

import pytest

from tests.support.changes import report_then_refuse
from tests.support.site import Api
from wakelog.log import ids, ingest
from wakelog.model.events import Report
from wakelog.model.problems import Conflict
from wakelog.model.times import timestamp

NDJSON = {"Content-Type": "application/x-ndjson"}
GOOD = b'{"type": "task.started", "id": "%b"}'


def nested(depth):
    return b'{"type": "a.b", "payload": ' + b'{"a": ' * (depth - 1) + b"1" + b"}" * depth


def test_only_the_type_is_required(company):
    designer = company.agent("designer")
    assert designer.post("/events", {"type": "task.started"}) == {
        "accepted": 1,
        "duplicates": 0,
        "rejected": [],
        "held": [],
    }
    (event,) = designer.search("category:task")
    assert event.pop("time") == event.pop("received")
    assert len(event.pop("id")) == 36
    assert event.pop("seq") > 0
    assert event == {
        "type": "task.started",
        "category": "task",
        "status": "started",
        "agent": "designer",
        "actor": {"kind": "agent", "id": "designer"},
        "subject": {"kind": "agent", "id": "designer"},
        "reporter": "agent:designer",
        "archived": False,
    }


def test_the_subject_is_the_task_else_the_agent_else_the_team_else_the_company(company):
    details = [{"task": "t", "agent": "a"}, {"agent": "a", "team": "x"}, {"team": "x"}, {}]
    company.service.report(*({"type": "a.b", **each} for each in details))
    subjects = [tuple(event["subject"].values()) for event in company.owner.search("type:a.b")]
    assert subjects == [("company", company.id), ("team", "x"), ("agent", "a"), ("task", "t")]


def test_a_task_keeps_its_latest_title(company):
    now = company.site.clock()
    company.service.report({"type": "task.created", "task": "t", "task_title": "New"})
    earlier = timestamp(now - timedelta(hours=1))
    company.service.report({"type": "task.created", "task": "t", "task_title": "Old", "time": earlier})
    company.service.report({"type": "task.started", "task": "t", "id": "last"})
    assert company.owner.ids("task:new status:started") == ["last"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b'{"note": "x"}', "`type`"),
        (b'{"type": "Task.Started"}', "lower case"),
        (b'{"type": "a.b", "nots": 1}', "Did you mean `note`"),
        (b'{"type": "a.b", "time": "yesterday"}', "time: "),
        (b'{"type": "a.b", "time": "2999-01-01T00:00:00Z"}', "ahead"),
        (b'{"type": "a.b", "time": "0001-01-01T00:00:00+05:00"}', "before 1970"),
        (b'{"type": "a.b", "time": "2001-01-01T00:00:00Z"}', "retention"),
        (b'{"type": "a.b", "note": "\\ud83d"}', "surrogate"),
        (b'{"type": "a.b", "note": "\xff"}', "UTF-8"),
        (b'{"type": "a.b", "agent": "a\\u0000"}', "NUL"),
        (b'{"type": "a.b", "payload": {"x": NaN}}', "malformed"),
        (b'{"type": "a.b", "payload": []}', "payload: "),
        (b'{"type": "a.b", "usage": {"cost_usd": -1}}', "cost_usd"),
        (b'{"type": "a.b", "usage": {"cost_usd": "NaN"}}', "cost_usd"),
        (b'{"type": "a.b", "usage": {"input_tokens": -1}}', "input_tokens"),
        (b'{"type": "audit.purged"}', "Only Wakelog"),
        (b"7", "object"),
        pytest.param(b'{"type": "a.b", "id": "%b"}' % (b"x" * 129), "id: ", id="long id"),
        pytest.param(b'{"type": "a.b", "note": "%b"}' % (b"x" * 262_144), "256 KiB", id="large"),
        pytest.param(nested(33), "nested", id="deep"),
        pytest.param(nested(5000), "nested", id="very deep"),
    ],
)
def test_a_bad_event_is_named_by_position_and_its_neighbours_are_stored_once(company, bad, cause):
    events = [GOOD % b"a", bad, GOOD % b"b"]
    first = company.service.post("/events", content=b"[%b]" % b",".join(events))
    again = company.service.post("/events", content=b"\r\n".join(events), headers=NDJSON)
    assert (first["accepted"], again["accepted"], again["duplicates"]) == (2, 0, 2)
    for receipt in first, again:
        (rejection,) = receipt["rejected"]
        assert rejection["index"] == 1
        assert cause in rejection["detail"]
    assert company.owner.ids("-category:admin") == ["b", "a"]


def test_an_event_at_the_limits_is_accepted_and_its_text_returns_as_sent(company):
    payload = {"nul": "a\0b", "big": 10**30, "list": [1.5, None, {"": True}], "emoji": "🙂"}
    company.service.report(
        json.loads(nested(32)), {"type": "a.b", "id": "x", "note": "\0", "payload": payload}
    )
    event = company.owner.get("/events/x")
    assert (event["note"], event["payload"]) == ("\0", payload)


def test_all_rejected_is_a_400_with_the_same_fields(company):
    response = company.service.request("POST", "/events", [{}, {"type": "x"}])
    assert response.status_code == 400
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["accepted"] == 0
    assert [rejection["index"] for rejection in response.json()["rejected"]] == [0, 1]


def test_an_id_sent_again_is_a_duplicate_only_with_the_same_content(company):
    company.service.report({"type": "a.b", "id": "x", "payload": {"a": 1, "b": 2}})
    again = {"payload": {"b": 2, "a": 1}, "id": "x", "type": "a.b"}
    assert company.service.report(again, again)["duplicates"] == 2
    assert "other content" in company.service.refused(400, "POST", "/events", again | {"note": "else"})


@pytest.mark.parametrize("id", ["a/b", "/a//b/", "100%2F", "ü ?#", "0198c0de-0000-7000-8000-00000000000a"])
def test_any_id_can_be_fetched(company, id):
    company.service.report({"type": "a.b", "id": id})
    assert company.owner.get(f"/events/{quote(id, safe='')}")["id"] == id
    assert company.owner.get(f"/events/{quote(id)}")["id"] == id


def test_concurrent_writers_get_seqs_without_gaps_and_each_id_once(company):
    def send(writer):
        batches = ([{"type": "a.b", "id": f"{n}"}, {"type": "a.b", "id": f"{writer}-{n}"}] for n in range(20))
        return sum(company.service.report(*batch)["accepted"] for batch in batches)

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(send, range(6))) == 140
    seqs = sorted(event["seq"] for event in company.owner.search("type:a.b"))
    assert seqs == list(range(seqs[0], seqs[0] + 140))


def test_gzip_is_measured_after_decompression(company):
    zipped = {"Content-Encoding": "gzip"}
    assert (
        company.service.post("/events", content=gzip.compress(GOOD % b"a"), headers=zipped)["accepted"] == 1
    )
    bomb = gzip.compress(b" " * (33 << 20))
    assert "32 MiB" in company.service.refused(413, "POST", "/events", content=bomb, headers=zipped)
    assert "gzip" in company.service.refused(400, "POST", "/events", content=bomb[:99], headers=zipped)


def test_a_request_past_ten_thousand_events_stores_nothing(company):
    assert "10,000" in company.service.refused(413, "POST", "/events", [{"type": "a.b"}] * 10_001)
    assert "10,000" in company.service.refused(413, "POST", "/events", content=b"[%b1]" % (b"1," * 2_000_000))
    assert company.owner.ids("type:a.b") == []


@pytest.mark.parametrize("body", [b"", b'[{"type": "a.b"}', b'[{"type": "a.b"}] x', b'[{"type": "a.b}]'])
def test_a_body_that_is_not_whole_stores_nothing(company, body):
    assert "body" in company.service.refused(400, "POST", "/events", content=body)


def test_overload_is_a_503_that_says_when_to_come_back(company, monkeypatch):
    monkeypatch.setattr(ingest, "MOST_WAITING_BYTES", 5)
    response = company.service.request("POST", "/events", {"type": "a.b"})
    assert (response.status_code, response.headers["Retry-After"]) == (503, "1")


def test_nobody_speaks_for_another(company):
    designer, mia = company.agent("designer"), company.member("mia")
    Api(company.site, None).refused(401, "POST", "/events", {"type": "a.b"})
    Api(company.site, "wl_agent_wrong").refused(401, "POST", "/events", {"type": "a.b"})
    company.member("aud", "auditor").refused(403, "POST", "/events", {"type": "a.b"})
    company.service.refused(403, "GET", "/events")
    designer.refused(400, "POST", "/events", {"type": "a.b", "agent": "other"})
    for sender in designer, mia:
        sender.refused(400, "POST", "/events", {"type": "a.b", "actor": {"kind": "human", "id": "owner"}})
        sender.refused(403, "POST", "/events?import=true", {"type": "a.b"})
        for type in "approval.answered", "approval.expired", "budget.top_up", "agent.hired", "team.merged":
            assert "service key" in sender.refused(400, "POST", "/events", {"type": type})


def test_an_export_imported_where_it_came_from_is_all_duplicates(site, company):
    usage = {"model": "m", "input_tokens": 5, "cost_usd": 0.30}
    company.agent().report(
        {"type": "task.created", "task": "t", "task_title": "T"}, {"type": "a.b", "task": "t"}
    )
    company.service.report({"type": "run.ended", "usage": usage, "note": "password=hunter2"})
    exported = company.owner.search()
    assert company.owner.post("/events?import=true", exported)["duplicates"] == len(exported)
    assert len(company.owner.search("type:admin.imported")) == 1

    other = site.new_company()
    assert other.service.post("/events?import=true", exported)["accepted"] == len(exported)
    (copy,) = other.owner.search("type:run.ended")
    assert (copy["imported"], copy["usage"], copy["reporter"]) == (True, usage, "service:orchestrator")


def test_ids_are_known_while_they_wait_after_they_move_and_across_rollbacks(company, monkeypatch):
    monkeypatch.setattr(ids, "MOST_WAITING", 4)
    stored = set()
    for step, names in enumerate(["ab", "bc", "cdef", "afg", "g", "h", "hijkl", "ai", "abcdefghijklm"]):
        if step % 2:
            with pytest.raises(Conflict):
                company.write(report_then_refuse, company.service.caller, names + "xyz"[:step])
        receipt = company.service.report(*({"type": "a.b", "id": name} for name in names))
        assert receipt["accepted"] == len(set(names) - stored)
        stored |= set(names)
        assert company.owner.get(f"/events/{names[-1]}")["id"] == names[-1]
    assert sorted(company.owner.ids("type:a.b")) == sorted(stored)


def test_null_in_any_optional_field_means_the_same_as_leaving_it_out(company):
    event = {"id": "bare", "type": "task.created"}
    assert company.owner.report(dict.fromkeys(Report.__struct_fields__) | event)["accepted"] == 1
    assert company.owner.report(event)["duplicates"] == 1
    assert "sensitive" not in company.owner.get("/events/bare")
