"""The whole log as JSONL and CSV, with the memory that takes, and the largest PDF."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from bench.harness import Bench
from bench.server import Server
from wakelog import Client
from wakelog.exports.report import MOST_EVENTS
from wakelog.exports.views import Format
from wakelog.model.times import MILLISECOND, timestamp

WORKLOAD = "-category:admin,audit"
SECONDS_A_MILLION: dict[Format, int] = {"jsonl": 10, "csv": 30}


def run(bench: Bench) -> None:
    results, count = bench.results, bench.workload.count
    with bench.serve(WAKELOG_EXPORT_INTERVAL="0") as server, bench.scratch() as folder:
        # The writer process may still be starting, and its memory is not the export's.
        export(server, "category:admin", "jsonl", folder / "first")
        for format, target in SECONDS_A_MILLION.items():
            file = folder / format
            cpu_before = server.cpu_seconds()
            seconds, added = export(server, WORKLOAD, format, file)
            cpu = server.cpu_seconds() - cpu_before
            note = f"{count:,} in {seconds:.2f} s, with {cpu:.2f} s of the server's CPU"
            results.add(
                f"{format.upper()}, a million events", seconds * 1e6 / count, "s", under=target, note=note
            )
            results.add(f"{format.upper()}, memory added", added, "MB", under=100)
        with (folder / "jsonl").open("rb") as lines:
            results.check("events in the JSONL export", sum(1 for _ in lines), count)
        q, rows = largest_report(server)
        seconds, added = export(server, q, "pdf", folder / "pdf")
        results.add("The largest PDF", seconds, "s", under=10, note=f"{rows:,} events, {added:.0f} MB added")


def export(server: Server, q: str, format: Format, file: Path) -> tuple[float, float]:
    """The seconds that it took, and the most megabytes that the server added meanwhile."""
    before = most = server.memory_mb()
    with Client(server.url, server.key) as client, ThreadPoolExecutor() as pool:

        def timed() -> float:
            started = time.perf_counter()
            client.export(q, format, file)
            return time.perf_counter() - started

        running = pool.submit(timed)
        while not running.done():
            with suppress(psutil.NoSuchProcess):
                most = max(most, server.memory_mb())
            time.sleep(0.1)
    return running.result(), most - before


def largest_report(server: Server) -> tuple[str, int]:
    """A query for as many of the newest events as a PDF holds, and their number."""
    with Client(server.url, server.key) as client:
        *_, first_left_out = client.search(WORKLOAD, limit=MOST_EVENTS + 1)
        q = f"{WORKLOAD} since:{timestamp(first_left_out.at + MILLISECOND)}"
        return q, client.stats(q)[0].count
