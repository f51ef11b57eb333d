"""Whatever reaches one of our parsers is understood, or refused with a reason.

For a long run, pass `--hypothesis-profile=thorough`.
"""

import copy
import io
import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.intake import otlp
from tests.support.trail import bundle, deployments, verifier_key
from wakelog.audit.faults import Fault
from wakelog.audit.verify import verify_bundle
from wakelog.cli.importing.reading import Reader, Spelling
from wakelog.model.problems import Problem
from wakelog.query.fields import FIELDS

on_one_company = settings(suppress_health_check=list(HealthCheck))
EDGES = [
    *("", "\0", "\ud800", "NaN", "1e999999", "-1", "²", "x" * 300, "9" * 19, "9" * 5000, "[", "{}"),
    *("0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", 2**31, 2**63, -(2**63), 10**400, 1e308),
]
leaves = (
    st.sampled_from(EDGES) | st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
)
values = st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=3)
USAGE = {"model": "gpt-4o", "input_tokens": 9, "cached_tokens": 2, "output_tokens": 3, "cost_usd": 0.1}
EVENT = {
    **dict.fromkeys(("agent", "team", "task", "task_title", "run", "note", "trigger", "conversation"), "one"),
    "actor": {"kind": "human", "id": "mia"},
    "subject": {"kind": "task", "id": "one"},
    "time": None,
    "wake_cycle": 1,
    "usage": USAGE,
    "payload": {
        "duration_ms": 4,
        "to": "two",
        "to_team": "two",
        "amount_usd": 4,
        "tool_calls": [{"name": "a"}],
    },
}
TYPES = ["run.ended", "lifecycle.wake", "delegation.cross_team", "approval.requested", "budget.top_up"]
events = st.sampled_from(TYPES).map(lambda type: EVENT | {"type": type})


@st.composite
def spoiled(draw, documents):
    """A good document with another value in one or two places."""
    document = copy.deepcopy(draw(documents))
    for _ in range(draw(st.integers(1, 2))):
        parent, key = draw(st.sampled_from(list(places_in(document))))
        parent[key] = draw(leaves | values)
    return document


def places_in(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places_in(node[key])


@st.composite
def damaged(draw, contents):
    content = draw(contents)
    start = draw(st.integers(0, len(content)))
    return (
        content[:start] + draw(st.binary(max_size=4)) + content[start + draw(st.sampled_from([0, 1, 9999])) :]
    )


def encoded(document):
    return json.dumps(document).encode()


def bodies(documents):
    return spoiled(documents).map(encoded) | damaged(documents.map(encoded))


def answered(response):
    assert response.status_code < 500, response.text
    return response.is_success


SYNTAX = [
    *'()"\\:,-*>< ',
    " OR ",
    " AND ",
    "NOT ",
    "payload.",
    ">=",
    "退款",
    "7d",
    "today",
    "audit",
    "2026-02-30",
]
pieces = st.sampled_from([*SYNTAX, *(f" {name}:" for name in FIELDS), "1e999", "9" * 20]) | st.text(
    max_size=3
)


@on_one_company
@given(st.lists(pieces, max_size=8).map("".join))
def test_any_search_is_answered_or_explained(company, q):
    answered(company.owner.request("GET", "/events", q=q))
    answered(company.page("/activity/completions", before=q))


@on_one_company
@given(bodies(events), st.sampled_from(["application/json", "application/x-ndjson"]), st.booleans())
def test_any_event_that_is_taken_can_be_shown(company, body, media_type, importing):
    options = {"headers": {"Content-Type": media_type}, "import": importing}
    if answered(company.service.request("POST", "/events", content=body, **options)):
        for event in company.owner.get("/events", q="-category:admin,audit", limit=1)["items"]:
            assert company.page("/activity/event", id=event["id"]).status_code == 200


CLOUD = {"specversion": "1.0", "id": "7", "source": "/ci", "type": "com.example.run.ended", "subject": "one"}
CLOUD |= {"time": None, "agent": "one", "datacontenttype": "application/json"}
DATA = [{"data": {"task": "one", "status": 200, "usage": USAGE}}, {"data_base64": "e30="}]


@on_one_company
@given(bodies(st.sampled_from(DATA).map(CLOUD.__or__)))
def test_any_cloudevent_is_taken_or_refused(company, body):
    structured = {"Content-Type": "application/cloudevents+json"}
    binary = {f"ce-{name}": value for name, value in CLOUD.items() if value}
    for headers in (structured, binary | {"Content-Type": "application/json"}):
        answered(company.service.request("POST", "/events", content=body, headers=headers))


def made_trace():
    made = otlp.Made(None)
    call = otlp.chat(9, 3) | {"operation.cost": 0.1}
    spans = [made.span(1, 0, 0, 9, otlp.agent("one")), made.span(2, 1, 1, 2, call, status={"code": 2})]
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


RECORDED = otlp.protobuf(otlp.recorded("pydantic-ai-plain.pb"))


@on_one_company
@given(st.data())
def test_any_trace_is_taken_or_refused(company, data):
    trace = made_trace()
    spans = trace["resourceSpans"][0]["scopeSpans"][0]["spans"]
    spans[0]["parentSpanId"] = data.draw(
        st.sampled_from(["", "", "", spans[0]["spanId"], spans[1]["spanId"]])
    )
    parent, key = data.draw(st.sampled_from(list(places_in(trace))))
    parent[key] = data.draw(leaves)
    answered(otlp.export(company.service, encoded(trace), "application/json"))
    answered(otlp.export(company.service, data.draw(damaged(st.just(RECORDED)))))


HOOK = {"session_id": "one", "prompt_id": "one", "tool_name": "Bash", "tool_use_id": "one", "duration_ms": 4}
HOOK |= {"agent_id": "two", "agent_type": "Explore", "trigger": "auto", "error": "Failed"}
HOOK_NAMES = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart", "SubagentStop", "Stop"]


def test_any_hook_is_taken_or_refused(company):
    agent = company.agent()

    @given(bodies(st.sampled_from(HOOK_NAMES).map(lambda name: HOOK | {"hook_event_name": name})))
    def fire(body):
        answered(agent.request("POST", "/hooks/claude-code", content=body))

    fire()


COLUMNS = "type,time,cost_usd,input_tokens,payload,sensitive,actor,usage.cost_usd,payload.a"
CELLS = ["run.ended", "03/12/2026 09:30", "1,5", "1.000", "{}", "yes", "mia", "", "a"]
tables = st.builds(
    lambda cells, mark: "\n".join(mark.join(map(str, row)) for row in (COLUMNS.split(","), cells)),
    spoiled(st.just(CELLS)),
    st.sampled_from(",;\t"),
).map(lambda text: text.encode(errors="replace"))
files = bodies(events | st.lists(events, min_size=1, max_size=2)) | tables | damaged(tables)


@settings(on_one_company, max_examples=4 * settings.default.max_examples)
@given(files)
def test_any_file_is_imported_or_explained(tmp_path, content):
    (tmp_path / "events").write_bytes(content)
    with suppress(Problem):
        list(Reader(tmp_path / "events", Spelling()))


@pytest.mark.parametrize("backend", ["sqlite"], indirect=True, scope="session")
def test_a_changed_bundle_is_a_named_fault_or_says_the_same(company):
    company.service.report(*deployments(3))
    whole, key = bundle(company), verifier_key(company)
    truth = verify_bundle(io.BytesIO(whole), key, None)
    lines = st.just([json.loads(line) for line in whole.splitlines()])
    compact = json.JSONEncoder(separators=(",", ":")).encode
    rewritten = spoiled(lines).map(lambda lines: "".join(f"{compact(line)}\n" for line in lines).encode())

    @settings(max_examples=4 * settings.default.max_examples)
    @given(rewritten | damaged(st.just(whole)))
    def verify(content):
        with suppress(Fault):
            assert verify_bundle(io.BytesIO(content), key, None) == truth

    verify()
