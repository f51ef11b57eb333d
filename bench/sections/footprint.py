"""Disk, start-up, idle memory, and a search from a shell."""

import statistics
import time

from bench import questions
from bench.harness import Bench
from bench.server import EVENTS, Install, Server
from bench.timing import measure

STARTS = 5
IDLE_SECONDS = 3
QUERY = questions.EXAMPLES[0].question().q


def run(bench: Bench) -> None:
    results = bench.results
    with bench.install() as install:
        size = install.disk_bytes()
        target = 600 if bench.backend == "sqlite" else None
        per_event = size / bench.workload.count
        results.add(
            "Disk for an event", per_event, "bytes", under=target, note=f"{size / 1e6:,.0f} MB in all"
        )
        starts = [seconds_to_first_answer(install) for _ in range(STARTS)]
        results.add("Start to first answer", statistics.median(starts), "s", under=1.5)
        with Server(install) as server:
            server.api.get(EVENTS, q=QUERY)
            cpu_before = server.cpu_seconds()
            time.sleep(IDLE_SECONDS)
            results.add("Idle CPU", (server.cpu_seconds() - cpu_before) / IDLE_SECONDS * 100, "%")
            note = f"resident, summed over {len(server.tree())} processes"
            results.add("Idle memory", server.memory_mb(), "MB", under=150, note=note)
            command = measure(lambda: server.wakelog("search", QUERY), runs=10, seconds=5)
            results.latency("wakelog search from a shell", command, under=300)


def seconds_to_first_answer(install: Install) -> float:
    with Server(install) as server:
        server.api.get(EVENTS, q=QUERY)
        return time.perf_counter() - server.started
