"""Sends traces, whole or in pieces, and sums up the runs that came of them."""

import base64
import json
import os
import time
from collections import Counter
from pathlib import Path

from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

TRACES = Path(__file__).parent / "traces"
EXPECTED = json.loads((TRACES / "expected.json").read_text())


def recorded(name):
    """Its spans, each with its resource and scope, moved to a minute ago so that retention keeps them."""
    request = ExportTraceServiceRequest.FromString((TRACES / name).read_bytes())
    found = [
        (resource.resource, group.scope, span)
        for resource in request.resource_spans
        for group in resource.scope_spans
        for span in group.spans
    ]
    shift = time.time_ns() - 60 * 10**9 - found[0][2].start_time_unix_nano
    for _, _, span in found:
        span.start_time_unix_nano += shift
        span.end_time_unix_nano += shift
    return found


def protobuf(spans):
    request = ExportTraceServiceRequest()
    for resource, scope, span in spans:
        request.resource_spans.add(resource=resource).scope_spans.add(scope=scope, spans=[span])
    return request.SerializeToString()


def as_json(spans):
    request = MessageToDict(
        ExportTraceServiceRequest.FromString(protobuf(spans)), use_integers_for_enums=True
    )
    for resource in request["resourceSpans"]:
        span = resource["scopeSpans"][0]["spans"][0]
        for key in span.keys() & {"traceId", "spanId", "parentSpanId"}:
            span[key] = base64.b64decode(span[key]).hex()
    return json.dumps(request).encode()


def export(api, body, media_type="application/x-protobuf", **headers):
    headers = (
        api.headers | {"Content-Type": media_type} | {k.replace("_", "-"): v for k, v in headers.items()}
    )
    return api.site.http.post(f"{api.site.url}/v1/traces", content=body, headers=headers)


def send(api, spans):
    response = export(api, protobuf(spans))
    assert (response.status_code, response.content) == (200, b"")


class Made:
    """A trace made by hand, in JSON."""

    def __init__(self, api):
        self.api, self.id, self.start = api, os.urandom(16).hex(), time.time_ns() - 60 * 10**9

    def span(self, number, parent, start, end, attributes=(), **fields):
        def value(one):
            return {{str: "stringValue", int: "intValue", float: "doubleValue"}[type(one)]: one}

        return {
            "traceId": self.id,
            "spanId": f"{number:016x}",
            "parentSpanId": f"{parent:016x}" if parent else "",
            "startTimeUnixNano": str(self.start + start * 10**6),
            "endTimeUnixNano": str(self.start + end * 10**6),
            "attributes": [{"key": key, "value": value(one)} for key, one in dict(attributes).items()],
            **fields,
        }

    def send(self, *spans):
        body = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})
        response = export(self.api, body, "application/json")
        assert response.status_code == 200, response.text
        return response.json()


def agent(name):
    return {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name}


def chat(read, written, model="gpt-4o-mini"):
    counts = {"gen_ai.usage.input_tokens": read, "gen_ai.usage.output_tokens": written}
    return {"gen_ai.operation.name": "chat", "gen_ai.request.model": model} | counts


def wait_out(site, **time):
    site.clock.advance(**time)
    site.sweep()


def truth(name):
    unseen = ("framework", "scenario", "service_name", "note", "outcome")
    wanted = {key: value for key, value in EXPECTED[name].items() if key not in unseen}
    return wanted | {key: sorted(wanted[key]) for key in ("agent_names", "tool_names")}


def summary(company):
    events = company.owner.search("category:run,delegation")[::-1]
    ended = [event for event in events if event["type"] == "run.ended"]
    delegations = [event for event in events if event["category"] == "delegation"]
    started = [event["run"] for event in events if event["type"] == "run.started"]
    assert sorted(started) == sorted({event["run"] for event in ended})
    assert len(events) == 2 * len(ended) + len(delegations)
    parents = {event["run"]: event["payload"].get("parent_run") for event in ended}
    assert all(parents[one["payload"]["child_run"]] == one["run"] for one in delegations)
    tools = [call for event in ended for call in event["payload"]["tool_calls"]]
    first = [event for event in ended if not parents[event["run"]]]
    tokens = {event["agent"]: Counter() for event in ended}
    for event in ended:
        usage = event.get("usage", {})
        tokens[event["agent"]].update(
            input=usage.get("input_tokens", 0), output=usage.get("output_tokens", 0)
        )
    handoffs = sum("handoff" in event["payload"] for event in delegations)
    return {
        "agent_names": sorted(tokens),
        "top_level_runs": len(first),
        "sub_agent_runs": len(delegations) - handoffs,
        "handoffs": handoffs,
        "tool_calls": len(tools),
        "tool_names": sorted(call["tool"] for call in tools),
        "failed_tool_calls": sum("failed" in call for call in tools),
        "model_calls": sum(event["payload"]["model_calls"] for event in ended),
        "failed_model_calls": sum(event["payload"].get("failed_model_calls", 0) for event in ended),
        "run_outcomes": [
            "waiting_for_approval" if "waiting_for" in event["payload"] else event["status"]
            for event in first
        ],
        "input_tokens": sum(counts["input"] for counts in tokens.values()),
        "output_tokens": sum(counts["output"] for counts in tokens.values()),
        "cached_input_tokens": sum(event.get("usage", {}).get("cached_tokens", 0) for event in ended),
        "tokens_by_agent": {name: dict(counts) for name, counts in tokens.items()},
    }
