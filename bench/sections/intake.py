"""The ways in: OpenTelemetry spans, CloudEvents, Claude Code's hooks and MCP."""

import os
import time
from collections.abc import Iterator
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path

import msgspec
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from bench.connection import Connection
from bench.harness import Bench
from bench.load import post_all
from bench.server import EVENTS, Server
from bench.timing import measure, milliseconds

TRACES = Path(__file__).parents[2] / "tests" / "intake" / "traces"
MOST_SPANS = 100_000
EXPORTER_BATCH = 512
HOOKS = "/api/v1/hooks/claude-code"


def run(bench: Bench) -> None:
    amount = min(bench.workload.count, MOST_SPANS)
    with bench.serve() as server:
        spans(bench, server, amount)
        cloudevents(bench, server, amount)
        agent = server.connect(server.api.post("/api/v1/agents", {"id": "connected", "key": True})["key"])
        hooks(bench, agent)
        mcp(bench, server, agent)


def spans(bench: Bench, server: Server, amount: int) -> None:
    exports = list(islice(exports_of_real_traces(), max(1, amount // EXPORTER_BATCH)))
    total, tokens = sum(one[1] for one in exports), sum(one[2] for one in exports)
    headers = server.credentials(server.new_key(service=True)) | {"Content-Type": "application/x-protobuf"}
    before, cpu = run_tokens(server), server.cpu_seconds()
    sent = post_all(server.port, "/v1/traces", headers, (body for body, _, _ in exports), connections=4)
    each = (server.cpu_seconds() - cpu) / total
    size = sum(len(body) for body, _, _ in exports) / total
    note = (
        f"{total:,} spans of {size:,.0f} bytes from three frameworks; {each * 1e6:.0f} µs of server CPU each"
    )
    bench.results.add(
        "OTLP, until its runs are on disk", total / sent.seconds, "spans/s", at_least=5000, note=note
    )
    bench.results.check("each token of the traces was counted once", run_tokens(server) - before, tokens)


def run_tokens(server: Server) -> int:
    totals = server.api.get("/api/v1/stats", q="type:run.ended reporter:service:bench")["items"]
    return sum(total["tokens"] for total in totals)


def exports_of_real_traces() -> Iterator[tuple[bytes, int, int]]:
    """Bodies of about an exporter's batch, each with its number of spans and of tokens."""
    truths = msgspec.json.decode((TRACES / "expected.json").read_bytes())
    recorded = cycle([((TRACES / name).read_bytes(), truth) for name, truth in truths.items()])
    while True:
        export, size, tokens = ExportTraceServiceRequest(), 0, 0
        while size < EXPORTER_BATCH:
            body, truth = next(recorded)
            one = ExportTraceServiceRequest.FromString(body)
            found = [
                span for part in one.resource_spans for group in part.scope_spans for span in group.spans
            ]
            prefix, shift = os.urandom(8), time.time_ns() - 60 * 10**9 - found[0].start_time_unix_nano
            for span in found:
                span.trace_id = prefix + span.trace_id[8:]
                span.start_time_unix_nano += shift
                span.end_time_unix_nano += shift
            export.MergeFrom(one)
            size, tokens = size + len(found), tokens + truth["input_tokens"] + truth["output_tokens"]
        yield export.SerializeToString(), size, tokens


def cloudevents(bench: Bench, server: Server, amount: int) -> None:
    common = {"specversion": "1.0", "source": "/bench", "type": "task.completed", "agent": "designer"}
    bodies = [
        msgspec.json.encode([common | {"id": f"{start}-{n}", "data": {"number": n}} for n in range(500)])
        for start in range(0, amount, 500)
    ]
    headers = server.credentials(server.new_key(service=True))
    sent = post_all(
        server.port, EVENTS, headers | {"Content-Type": "application/cloudevents-batch+json"}, bodies, 4
    )
    accepted = sum(msgspec.json.decode(reply)["accepted"] for reply in sent.replies)
    bench.results.check("every CloudEvent was accepted", accepted, 500 * len(bodies))
    bench.results.add("CloudEvents in batches of 500", accepted / sent.seconds, "events/s")


def hooks(bench: Bench, agent: Connection) -> None:
    uses = count()

    def fire(event: str) -> None:
        use = {"tool_name": "Bash", "tool_use_id": str(next(uses))}
        agent.post(HOOKS, {"hook_event_name": event, "session_id": "bench"} | use)

    bench.results.latency("Claude Code, before a tool", measure(partial(fire, "PreToolUse")))
    bench.results.latency("Claude Code, after a tool", measure(partial(fire, "PostToolUse")), note="a commit")


def mcp(bench: Bench, server: Server, agent: Connection) -> None:
    agent.headers["Accept"] = "application/json, text/event-stream"
    tool = {"name": "log_event", "arguments": {"type": "task.completed"}}
    call = partial(agent.post, "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool})
    memory = server.memory_mb()
    bench.results.add("MCP, the first call", milliseconds(call), "ms", note="loads the server")
    bench.results.add("MCP, memory that it adds", server.memory_mb() - memory, "MB")
    bench.results.check("the MCP call was done", call()["result"]["content"][0]["text"], "Logged.")
    bench.results.latency("MCP, logging an event", measure(call), note="a commit")
