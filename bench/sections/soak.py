"""Half an hour of steady ingest, searches, streams and retention: memory, open files and the WAL."""

import http.client
import itertools
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import msgspec

from bench import fleet, questions
from bench.connection import HOST
from bench.harness import Bench
from bench.results import say
from bench.server import EVENTS, Server
from bench.workload import batched

BY_DEFAULT = False
SECONDS = 1800
BATCH, BATCHES_A_SECOND = 30, 5
STREAMS = 5
WINDOWS = 6
WAL_MB = 135
LAST = "soak-ended"
# With a day in each tier, the next run archives an event of the first age. One of the second is soon purged.
AGES = [timedelta(hours=30), timedelta(days=2, minutes=-3)]


class Sample(NamedTuple):
    memory_mb: float
    open_files: int
    wal_mb: float


class Soak:
    def __init__(self, bench: Bench, server: Server) -> None:
        self.server, self.ends = server, time.monotonic() + SECONDS
        self.reporter = server.connect(server.new_key(service=True))
        self.searcher, self.keeper = server.connect(), server.connect()
        count = SECONDS * BATCHES_A_SECOND * BATCH
        events = fleet.history(count, bench.workload.seed, bench.workload.agents, 1, datetime.now(UTC))
        self.batches = batched(events, BATCH)
        self.queries = itertools.cycle(one.q for one in questions.EVERYDAY)
        self.samples: list[Sample] = []
        self.accepted = self.aged = self.archived = self.purged = 0

    def repeat(self, every: float, step: Callable[[], None]) -> None:
        due = time.monotonic()
        while due < self.ends:
            time.sleep(max(0, due - time.monotonic()))
            step()
            due = max(due + every, time.monotonic())

    def report(self) -> None:
        batch = [event | {"time": datetime.now(UTC)} for event in next(self.batches)]
        aged = [{"type": "soak.aged", "time": datetime.now(UTC) - age} for age in AGES]
        self.accepted += self.reporter.post(EVENTS, batch + aged)["accepted"] - len(aged)
        self.aged += len(aged)

    def search(self) -> None:
        self.searcher.get(EVENTS, q=next(self.queries))
        self.searcher.get("/api/v1/stats", by="agent", q="since:1h")

    def retain(self) -> None:
        done = self.keeper.post("/api/v1/retention/run")
        self.archived += done["archived"]
        self.purged += done["purged"]
        if self.samples:
            say(f"   {self.accepted:,} events; {self.samples[-1]}")

    def sample(self) -> None:
        wal = sum(file.stat().st_size for file in self.server.install.data.glob("*-wal"))
        files = sum(process.num_fds() for process in self.server.tree())
        self.samples.append(Sample(self.server.memory_mb(), files, wal / 1e6))

    def follow(self) -> tuple[int, bool]:
        """How many events came, and whether in order. It reconnects after every 2,000."""
        position, count, ordered = 0, 0, True
        while True:
            with closing(http.client.HTTPConnection(HOST, self.server.port, timeout=120)) as connection:
                path = f"/api/v1/stream?q=-type:soak.aged+-category:audit,admin&after={position}"
                connection.request("GET", path, headers=self.server.credentials())
                lines = (line for line in connection.getresponse() if line.startswith(b"data:"))
                for line in itertools.islice(lines, 2000):
                    event = msgspec.json.decode(line[5:])
                    if event.get("id") == LAST:
                        return count, ordered
                    if "seq" in event:
                        count += event["reporter"] != "wakelog"
                        ordered, position = ordered and event["seq"] > position, event["seq"]

    def stored(self, query: str) -> int:
        return sum(row["count"] for row in self.server.api.get("/api/v1/stats", q=query)["items"])


def run(bench: Bench) -> None:
    results = bench.results
    with bench.serve(empty=True) as server, ThreadPoolExecutor(STREAMS + 4) as pool:
        server.api.request("PATCH", "/api/v1/settings/retention", {"hot_days": 1, "archive_days": 1})
        soak = Soak(bench, server)
        streams = [pool.submit(soak.follow) for _ in range(STREAMS)]
        steps = [(1 / BATCHES_A_SECOND, soak.report), (1, soak.search), (60, soak.retain), (1, soak.sample)]
        for loop in [pool.submit(soak.repeat, *step) for step in steps]:
            if error := loop.exception():
                results.fault(repr(error))
        cores = server.cpu_seconds() / SECONDS
        server.api.post(EVENTS, {"id": LAST, "type": "soak.ended"})
        results.check("streams", [one.result() for one in streams], [(soak.accepted, True)] * STREAMS)
        kept = soak.stored("-category:soak -reporter:wakelog")
        results.check("events kept", kept, soak.accepted)
        results.check("aged events kept or purged", soak.stored("type:soak.aged") + soak.purged, soak.aged)
    note = f"{soak.archived:,} archived, {soak.purged:,} purged, {cores:.2f} cores"
    results.add(f"Events in {SECONDS / 60:.0f} minutes", soak.accepted + soak.aged, "", note=note)
    report_trends(bench, soak.samples)


def report_trends(bench: Bench, samples: list[Sample]) -> None:
    """Caches fill during the first half, so growth is measured over the second."""
    size = len(samples) // WINDOWS
    windows = [samples[start : start + size] for start in range(0, size * WINDOWS, size)]
    for name, unit, field in [("Memory", "MB", "memory_mb"), ("Open files", "", "open_files")]:
        medians = [statistics.median(getattr(one, field) for one in window) for window in windows]
        note = "medians: " + ", ".join(f"{median:.0f}" for median in medians)
        bench.results.add(f"{name}, peak", max(getattr(one, field) for one in samples), unit, note=note)
        growth = (medians[-1] / medians[WINDOWS // 2] - 1) * 100
        bench.results.add(f"{name}, growth in the second half", growth, "%", under=5)
    if bench.backend == "sqlite":
        bench.results.add("WAL, peak", max(one.wal_mb for one in samples), "MB", under=WAL_MB)
