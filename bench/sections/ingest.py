"""Durable writes on top of the history, beside bare sqlite3, and search while they run."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench import floor, questions
from bench.connection import with_query
from bench.fleet import Event
from bench.harness import Bench
from bench.server import EVENTS, Server, prepare
from bench.timing import Latency, milliseconds

MOST_IN_BATCHES = 100_000
MOST_SINGLY = 30_000
SEARCH_PAUSE = 0.01


def run(bench: Bench) -> None:
    results, workload = bench.results, bench.workload
    batched = workload.fresh(min(workload.count, MOST_IN_BATCHES), variant=1)
    single = workload.fresh(min(workload.count, MOST_SINGLY), variant=2)
    during_search = workload.fresh(len(batched), variant=3)

    with bench.scratch() as folder:
        from_empty = floor.insert(folder, workload.events())
        floor_rate = floor.insert(folder, batched)
    results.add("Floor: bare sqlite3, the history", from_empty, "events/s", note="from an empty file")
    results.add("Floor: bare sqlite3, on top of it", floor_rate, "events/s", note=f"{len(batched):,} events")

    on_sqlite = bench.backend == "sqlite"
    with bench.serve() as server:
        rate, note = send(server, batched, batch=500, connections=4)
        target = None if on_sqlite else 10_000
        results.add("Batches of 500, 4 connections", rate, "events/s", at_least=target, note=note)
        if on_sqlite:
            results.add("Batches against the floor", rate / floor_rate, "x", at_least=0.8, note="same events")
        rate, note = send(server, single, batch=1, connections=32)
        target = 8000 if on_sqlite else None
        results.add("One event a request, 32 connections", rate, "events/s", at_least=target, note=note)
        latency, rate = search_during_ingest(server, during_search)
        note = f"median {latency.median:.1f} ms of {len(latency.samples)}, at {rate:,.0f} events/s"
        results.add("Search while ingest runs, p95", latency.p95, "ms", under=25, note=note)
        results.add("Memory after ingest", server.memory_mb(), "MB")


def send(server: Server, events: list[Event], *, batch: int, connections: int) -> tuple[float, str]:
    cpu_before = server.cpu_seconds()
    rate = server.ingest(events, batch=batch, connections=connections)
    cpu = (server.cpu_seconds() - cpu_before) / len(events)
    return rate, f"{len(events):,} events; {cpu * 1e6:.0f} µs of server CPU each"


def search_during_ingest(server: Server, events: list[Event]) -> tuple[Latency, float]:
    paths = itertools.cycle(with_query(EVENTS, {"q": one.question().q}) for one in questions.EXAMPLES)
    reader = server.connect()
    samples = []
    with ThreadPoolExecutor() as pool:
        ingest = pool.submit(server.post_batches, prepare(events, 500), 4)
        while not ingest.done():
            samples.append(milliseconds(partial(reader.request, "GET", next(paths))))
            time.sleep(SEARCH_PAUSE)
    return Latency(samples), ingest.result()
