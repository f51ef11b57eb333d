"""Each stated limit, met and passed, on a server whose memory and processor time are capped."""

import gzip
import json
import resource
import sys

import pytest

from tests.intake import otlp
from tests.support.site import Api
from wakelog.model import limits

MEMORY_BYTES = 1 << 30
PROCESSOR_SECONDS = 60
LINES, ZIPPED = {"Content-Type": "application/x-ndjson"}, {"Content-Encoding": "gzip"}
BATCH = {"Content-Type": "application/cloudevents-batch+json"}
EVENT = b'{"type":"task.started"}'

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap on memory."),
    pytest.mark.parametrize("backend", ["sqlite"], indirect=True, scope="session"),
]


@pytest.fixture
def owner(new_node):
    node = new_node()
    owner = node.init()
    node.start(preexec_fn=cap)
    yield owner
    assert owner.report({"type": "task.completed"})["accepted"] == 1
    assert node.stop() == 0 and "Traceback" not in node.log.read_text()


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))


def filled(piece, start=b"", end=b"", size=limits.REQUEST_BYTES):
    """As many pieces as a request can hold."""
    return start + piece * ((size - len(start) - len(end)) // len(piece)) + end


def nested(depth):
    return b'{"type":"task.started","payload":' + b'{"a":' * depth + b"1" + b"}" * (depth + 1)


def with_note(piece):
    return filled(piece, b'{"type":"task.started","note":"', b'"}', limits.EVENT_BYTES - 200)


def events_requests():
    """What each is, its status, its body and its headers."""
    yield "the most events", 200, b"\n".join([EVENT] * limits.REQUEST_EVENTS), LINES
    yield "one event more", 413, b"\n".join([EVENT] * (limits.REQUEST_EVENTS + 1)), LINES
    yield "millions of lines", 413, filled(b"{}\n"), LINES
    yield "millions of blank lines", 200, filled(b" \n", end=EVENT), LINES
    yield "millions of items", 413, filled(b"0,", b"[", b"0]"), {}
    yield "millions of CloudEvents", 413, filled(b"{},", b"[", b"{}]"), BATCH
    yield "a CloudEvent of millions of values", 400, filled(b"[],", b'[{"data":[', b"[]]}]"), BATCH
    yield (
        "an event of millions of values",
        400,
        filled(b"[],", b'{"type":"a.b","payload":{"a":[', b"[]]}}"),
        {},
    )
    yield "2 GiB, compressed", 413, gzip.compress(b" " * (1 << 24)) * 128, ZIPPED
    yield "a deep event", 200, nested(limits.EVENT_DEPTH - 1), {}
    yield "a deeper event", 400, nested(limits.EVENT_DEPTH + 1), {}
    yield "an endless descent", 400, filled(b"["), {}
    for piece in (b"a", b"a://b:", b"-----BEGIN PRIVATE KEY-----", b"eyJ", b"sk-", b"Bearer ", "退".encode()):
        yield f"the longest note, of {piece}", 200, with_note(piece), {}


def trace_requests():
    yield "millions of resources", filled(b"\n\0"), "application/x-protobuf"
    yield (
        "millions of spans",
        filled(b"{},", b'{"resourceSpans":[{"scopeSpans":[{"spans":[', b"{}]}]}]}"),
        "application/json",
    )
    yield "an endless descent", filled(b'{"a":'), "application/json"


def test_input_at_a_limit_is_taken_and_past_it_refused(owner):
    wrong = []
    for what, status, body, headers in events_requests():
        reply = owner.request("POST", "/events", content=body, headers=headers)
        wrong += [f"{what}: {reply.status_code} {reply.text[:200]}"] * (reply.status_code != status)
    for what, body, media_type in trace_requests():
        reply = otlp.export(owner, body, media_type)
        wrong += [f"a trace of {what}: {reply.status_code}"] * (reply.status_code not in (400, 413))
    assert not wrong, "\n".join(wrong)

    widest = " OR ".join(f"word{n}*" for n in range(limits.QUERY_TERMS))
    assert owner.get("/events", q=widest)["items"] == []
    for q in (
        f"{widest} more",
        "x" * (limits.QUERY_BYTES + 1),
        "(" * 4000,
        "-(a OR " * 100 + "a" + ")" * 100,
    ):
        owner.refused(400, "GET", "/events", q=q)
    assert len(owner.get("/events", q="-note", limit=limits.PAGE_MOST)["items"]) == limits.PAGE_MOST
    owner.refused(400, "GET", "/events", limit=limits.PAGE_MOST + 1)

    agent = Api(owner.site, owner.post("/agents", {"id": "designer", "key": True})["key"])
    owner.post("/agents/designer/start")
    owner.refused(413, "POST", "/agents", {"name": "x" * (1 << 20)})
    owner.refused(413, "POST", "/agents/designer/triggers", {"text": "x" * (65 << 10)})
    owner.refused(400, "POST", "/agents/designer/triggers", content=b'{"detail":' + b'{"a":' * 100_000)
    owner.refused(400, "POST", "/budgets", {"limit_usd": "1e999999999"})
    hook = filled(b"[],", b'{"hook_event_name":"PreToolUse","session_id":"a","tool_input":[', b"[]]}")
    assert agent.request("POST", "/hooks/claude-code", content=hook).status_code == 200
    call = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping", "params": {"a": "x" * (4 << 20)}})
    headers = agent.headers | {
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
    }
    assert owner.site.http.post(f"{owner.site.url}/mcp", content=call, headers=headers).status_code == 413
