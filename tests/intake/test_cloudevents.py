import json

import pytest
from cloudevents.core.bindings.http import to_binary_event, to_structured_event
from cloudevents.core.v1.event import CloudEvent

BATCH = {"Content-Type": "application/cloudevents-batch+json"}


def envelope(id, **more):
    return {"specversion": "1.0", "id": id, "source": "/ci", "type": "task.started"} | more


def post_batch(api, *events):
    return api.request("POST", "/events", content=json.dumps(events), headers=BATCH)


@pytest.mark.parametrize("mode", [to_binary_event, to_structured_event])
def test_the_official_library_is_understood_and_a_repeat_stored_once(company, mode):
    attributes = {
        "type": "com.example.deployment.completed",
        "source": "/ci",
        "id": "7",
        "subject": "Größe 1",
    }
    attributes |= {"datacontenttype": "application/json", "agent": "deployer", "tasktitle": "Ship it"}
    data = {"task": "t1", "status": 200, "password": "hunter2", "usage": {"cost_usd": 0.1}}
    message = mode(CloudEvent(attributes, data))
    receipts = [company.service.post("/events", content=message.body, headers=message.headers) for _ in "12"]
    assert [(one["accepted"], one["duplicates"]) for one in receipts] == [(1, 0), (0, 1)]
    (event,) = company.owner.search("type:deployment.completed agent:deployer")
    assert (event["id"], event["status"], event["subject"]["id"]) == ("/ci#7", "completed", "Größe 1")
    assert (event["task"], event["task_title"], event["usage"]) == ("t1", "Ship it", {"cost_usd": 0.1})
    assert event["payload"] == data | {"password": "[redacted]", "cloudevent": {"type": attributes["type"]}}


def test_identity_is_the_source_and_the_id_together(company):
    pairs = [("/a", "1"), ("/b", "1"), ("/a#b", "c"), ("/a", "b#c"), ("/" + "x" * 300, "1"), ("/a", "1")]
    receipt = post_batch(company.service, *(envelope(id, source=source) for source, id in pairs)).json()
    assert (receipt["accepted"], receipt["duplicates"]) == (5, 1)


def test_a_bad_event_in_a_batch_is_named_by_its_place(company):
    events = [envelope(""), envelope("1"), 5, envelope("2", time="soon"), envelope("3", type="budget.top_up")]
    receipt = post_batch(company.agent(), *events, envelope("4", specversion="0.3"), envelope("5")).json()
    assert receipt["accepted"] == 2
    causes = {0: "id", 2: "object", 3: "time", 4: "service key", 5: "specversion"}
    assert [one["index"] for one in receipt["rejected"]] == list(causes)
    assert all(causes[one["index"]] in one["detail"] for one in receipt["rejected"])
    assert post_batch(company.service, {"type": "task.started"}).status_code == 400
    assert post_batch(company.service).json()["accepted"] == 0


@pytest.mark.parametrize(
    ("sent", "stored"),
    [("com.github.team.created",) * 2, ("Ping!", "cloudevent.ping"), ("io.Acme.Run.Ended", "run.ended")],
)
def test_any_type_is_taken(company, sent, stored):
    post_batch(company.agent(), envelope("1", type=sent))
    assert company.owner.ids(f"type:{stored}") == ["/ci#1"]


@pytest.mark.parametrize(
    ("media_type", "body", "payload"),
    [
        ("text/plain", b"hello", {"data": "hello"}),
        ("application/octet-stream", b"\xff\x00", {"data_base64": "/wA="}),
        ("application/json", b"[1]", {"data": [1]}),
        ("application/json", b"", None),
    ],
)
def test_binary_mode_keeps_data_of_any_kind(company, media_type, body, payload):
    headers = {f"ce-{name}": value for name, value in envelope("1").items()} | {"Content-Type": media_type}
    company.service.post("/events", content=body, headers=headers)
    assert company.owner.search("type:task.started")[0].get("payload") == payload


def test_binary_mode_names_a_missing_attribute(company):
    headers = {"ce-specversion": "1.0", "ce-type": "task.started", "ce-source": "/ci"}
    assert "`id`" in company.service.refused(400, "POST", "/events", {}, headers=headers)
