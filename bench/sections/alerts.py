"""What 20 webhooks with 500 budgets cost ingest, how fast alerts arrive, and what Needs attention costs."""

import statistics
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

from bench.connection import HOST
from bench.harness import Bench
from bench.sections.spend import BUDGETS, MOST_A_ROUND, ROUNDS, set_budgets
from bench.server import Server

QUERIES = [
    "type:budget.catastrophic_breach",
    "type:budget.hard_breach",
    "type:deployment.failed",
    "type:approval.expired",
    "category:attention",
    "type:agent.retired",
    "type:team.merged",
    "category:approval status:denied payload.amount_usd:>450",
    "type:run.killed cost:>5",
    "cost:>20",
    "tokens:>2000000",
    '"disk full"',
    "exfiltrat* OR ransomware",
    "actor:human override category:deployment",
    "status:failed agent:designer",
    "type:lifecycle.error team:legal",
    "type:credential.accessed payload.credential:vault/root",
    "category:delegation actor:human -team:growth,sales status:failed",
    "category:admin -type:admin.key_created",
    "is:sensitive status:denied since:1d",
]
PROBES = 15
BACKLOG = 2_000
AGENTS = 2_000
IDLE_SECONDS = 10
PATIENCE_SECONDS = 300


class Receiver(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__((HOST, 0), Counting)
        self.url = f"http://{HOST}:{self.server_port}"
        self.counts: Counter[str] = Counter()
        Thread(target=self.serve_forever, daemon=True).start()

    def wait_for(self, path: str, count: int) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.counts[path] < count and time.monotonic() < deadline:
            time.sleep(0.002)


class Counting(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Receiver

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.server.counts[self.path] += 1
        self.wfile.write(b"HTTP/1.1 204 No Content\r\n\r\n")

    def log_message(self, format: str, *args: Any) -> None:
        """Silent."""


def run(bench: Bench) -> None:
    with Receiver() as receiver:
        with bench.serve() as plain, bench.serve(WAKELOG_WEBHOOK_ALLOW=HOST) as alerting:
            compare_ingest(bench, plain, alerting, receiver)
        with bench.serve(empty=True, WAKELOG_WEBHOOK_ALLOW=HOST) as server:
            time_attention(bench, server)
            time_delivery(bench, server, receiver)
        receiver.shutdown()


def compare_ingest(bench: Bench, plain: Server, alerting: Server, receiver: Receiver) -> None:
    """In turns. Deliveries end before the plain server's turn, so that they cannot slow that too."""
    set_budgets(alerting, alerting.api.get("/api/v1/agents", limit=1000)["items"])
    for number, q in enumerate(QUERIES):
        alerting.api.post("/api/v1/webhooks", {"url": f"{receiver.url}/{number}", "q": q})
    count, slowdowns, spent = min(bench.workload.count, MOST_A_ROUND), [], [0.0, 0.0]
    before = [matching(alerting, q) for q in QUERIES]
    for number in range(ROUNDS):
        events, rates = bench.workload.fresh(count, variant=30 + number), []
        for side, server in enumerate((plain, alerting)):
            started = server.cpu_seconds()
            rates.append(server.ingest(events))
            catch_up(server)
            spent[side] += server.cpu_seconds() - started
        slowdowns.append(1 - rates[1] / rates[0])
    note = f"median of {ROUNDS} rounds of {count:,} events; {receiver.counts.total():,} deliveries"
    name = f"Ingest slowed by {len(QUERIES)} webhooks and {BUDGETS} budgets"
    bench.results.add(name, 100 * statistics.median(slowdowns), "%", under=15, note=note)
    extra = 100 * (spent[1] / spent[0] - 1)
    bench.results.add("Extra processor time for them", extra, "%", note="until the last delivery")
    for number, (q, earlier) in enumerate(zip(QUERIES, before, strict=True)):
        # The server writes attention and admin events of its own, at times of its own.
        if not q.startswith(("category:attention", "category:admin")):
            bench.results.check(
                f"deliveries of {q}", receiver.counts[f"/{number}"], matching(alerting, q) - earlier
            )


def matching(server: Server, q: str) -> int:
    return sum(total["count"] for total in server.api.get("/api/v1/stats", q=q, by="category")["items"])


def catch_up(server: Server) -> None:
    server.api.post("/api/v1/events", {"type": "bench.marked", "id": (id := f"mark-{time.time_ns()}")})
    last, deadline = server.api.get(f"/api/v1/events/{id}")["seq"], time.monotonic() + PATIENCE_SECONDS
    while any(hook["position"] < last for hook in server.api.get("/api/v1/webhooks")["items"]):
        if time.monotonic() > deadline:
            raise RuntimeError("The webhooks did not catch up.")
        time.sleep(0.5)


def time_attention(bench: Bench, server: Server) -> None:
    """Every agent is awake, after wakes without work, which is the most that the search must look at."""
    alone = idle_share(server)
    server.ingest({"type": "lifecycle.wake", "agent": f"agent-{n}"} for n in range(AGENTS) for _ in range(3))
    name, note = f"Idle processor use with {AGENTS:,} agents awake", f"{alone:.1f}% with no agents"
    bench.results.add(name, idle_share(server), "%", note=note)
    server.ingest({"type": "lifecycle.error", "agent": f"agent-{n}"} for n in range(AGENTS // 10))
    name = f"Needs attention, with {AGENTS // 10} of {AGENTS:,} agents in error"
    bench.results.latency(name, server.api.time("/api/v1/attention"), under=100)


def idle_share(server: Server) -> float:
    time.sleep(2)
    before = server.cpu_seconds()
    time.sleep(IDLE_SECONDS)
    return 100 * (server.cpu_seconds() - before) / IDLE_SECONDS


def time_delivery(bench: Bench, server: Server, receiver: Receiver) -> None:
    server.api.post("/api/v1/webhooks", {"url": f"{receiver.url}/probe", "q": "type:bench.probed"})
    delays = []
    for number in range(PROBES):
        time.sleep(number / PROBES / 2)
        server.api.post("/api/v1/events", {"type": "bench.probed"})
        started = time.perf_counter()
        receiver.wait_for("/probe", number + 1)
        delays.append(time.perf_counter() - started)
    bench.results.add("From an event to its receiver", 1000 * statistics.median(delays), "ms", note="median")
    started = time.perf_counter()
    server.ingest([{"type": "bench.probed"}] * BACKLOG)
    receiver.wait_for("/probe", PROBES + BACKLOG)
    bench.results.add("A backlog to one receiver", BACKLOG / (time.perf_counter() - started), "events/s")
    bench.results.check("deliveries of the backlog", receiver.counts["/probe"], PROBES + BACKLOG)
