"""The whole history moved to the archive: how fast, at what cost to ingest, its size, and searching it."""

import time
from concurrent.futures import ThreadPoolExecutor

from bench import questions
from bench.harness import Bench
from bench.scan import Answers
from bench.sections.search import label, time_checked
from bench.server import EVENTS, Server, bytes_in

BYTES_AN_EVENT = 160
SEARCH_MS = 1000
STATS = {
    "Count by day and category": {"by": "category", "interval": "day"},
    "Cost by agent": {"by": "agent", "sort": "cost"},
}


def run(bench: Bench) -> None:
    results = bench.results
    asked = [one.question() for one in questions.EXAMPLES] + [*questions.EVERYDAY, *questions.HARDEST]
    answers = Answers(bench.workload, asked)
    with bench.serve() as server:
        server.api.request("PATCH", "/api/v1/settings/retention", {"hot_days": 1})
        archive_beside_ingest(bench, server)
        status = server.api.get("/api/v1/retention/status")
        size = bytes_in(server.install.data / "archive") / status["archive_events"]
        note = f"{status['archive_events']:,} events in {status['archive_files']} files"
        results.add("Archive for an event", size, "bytes", under=BYTES_AN_EVENT, note=note)

        started = time.perf_counter()
        server.api.get(EVENTS, q="nosuchword")
        first = (time.perf_counter() - started) * 1000
        results.add("First search", first, "ms", note="loads DuckDB and checks every file's digest")
        results.latency("A word that is nowhere", server.api.time(EVENTS, q="nosuchword"), under=SEARCH_MS)
        for question in asked:
            results.latency(label(question), time_checked(bench, server, question, answers), under=SEARCH_MS)
        for name, grouping in STATS.items():
            results.latency(name, server.api.time("/api/v1/stats", **grouping), under=SEARCH_MS)


def archive_beside_ingest(bench: Bench, server: Server) -> None:
    """Audit entries need a sign-off, and stay. One event is sent again and again, so answers stay too."""
    event = {"id": "beside-archiving", "type": "bench.probe"}
    waits = []
    with ThreadPoolExecutor(1) as pool:
        started = time.perf_counter()
        running = pool.submit(server.connect().post, "/api/v1/retention/run")
        while not running.done():
            sent = time.perf_counter()
            server.api.post(EVENTS, event)
            waits.append((time.perf_counter() - sent) * 1000)
            time.sleep(0.02)
        rate = running.result()["archived"] / (time.perf_counter() - started)
    bench.results.add("Archiving", rate, "events/s")
    bench.results.add("Longest wait of a write meanwhile", max(waits), "ms", note=f"of {len(waits):,}")
