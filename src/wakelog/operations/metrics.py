"""Prometheus metrics, worked out when they are asked for. This module loads on the first scrape."""

import asyncio
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from prometheus_client import ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from sqlalchemy import func, select

from wakelog import __version__
from wakelog.access import Caller
from wakelog.log.retention_status import retention_status
from wakelog.model.problems import Forbidden, Unavailable
from wakelog.model.retention import RetentionStatus
from wakelog.operations.traffic import BUCKETS, Traffic
from wakelog.storage.reader import INSTALL, Reader
from wakelog.storage.schema.companies import companies
from wakelog.storage.store import Store
from wakelog.storage.worker import running_children

_OF_RETENTION: list[tuple[str, str, Callable[[RetentionStatus], float]]] = [
    ("retention_failing", "1 if the last run of retention failed.", lambda status: bool(status.failed)),
    (
        "retention_last_success_timestamp_seconds",
        "0 if there was none.",
        lambda status: _epoch(status.succeeded),
    ),
    ("retention_due_timestamp_seconds", "When the next run is due.", lambda status: _epoch(status.next_run)),
    ("archive_events", "Events in the archive.", lambda status: status.archive_events),
    ("archive_files", "Files in the archive.", lambda status: status.archive_files),
    ("archive_bytes", "The size of the archive.", lambda status: status.archive_bytes),
]


class _Scrape(NamedTuple):
    families: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.families


async def for_operator(store: Store) -> bytes:
    """The node and every company. The node's own figures are still given when the database is down."""
    try:
        of_companies, up = await store.read(INSTALL, _of_companies), True
    except Unavailable:
        of_companies, up = [], False
    return await _text([*_of_node(store, database_up=up), *of_companies])


async def for_member(store: Store, caller: Caller) -> bytes:
    caller.require_member("manage")
    if caller.agents is not None:
        raise Forbidden("Metrics cover every agent, and you have access to only some.")
    families = await store.read(caller.company, _of_companies)
    # A node's figures add up all companies' work.
    if await store.read(INSTALL, _company_count) == 1:
        families += _of_node(store, database_up=True)
    return await _text(families)


async def _text(families: list[Metric]) -> bytes:
    return await asyncio.to_thread(generate_latest, _Scrape(families))


def _company_count(reader: Reader) -> int:
    return int(reader.scalar(select(func.count()).select_from(companies)))


def _of_companies(reader: Reader) -> list[Metric]:
    """Of the reader's company or, for `INSTALL`, of all."""
    stored = CounterMetricFamily("wakelog_events", "Events ever stored.", labels=["company"])
    gauges = [
        GaugeMetricFamily(f"wakelog_{name}", help, labels=["company"]) for name, help, _ in _OF_RETENTION
    ]
    for company in reader.all(companies.select() if reader.company == INSTALL else reader.select(companies)):
        reader.check_deadline()
        stored.add_metric([company.id], company.last_seq)
        status = retention_status(Reader(reader.connection, company.company, reader.now))
        for gauge, (_, _, value_in) in zip(gauges, _OF_RETENTION, strict=True):
            gauge.add_metric([company.id], value_in(status))
    return [stored, *gauges]


def _of_node(store: Store, *, database_up: bool) -> Iterator[Metric]:
    build = GaugeMetricFamily("wakelog_build_info", "The version that runs.", labels=["version"])
    build.add_metric([__version__], 1)
    yield build
    yield GaugeMetricFamily("wakelog_database_up", "1 if this scrape could read the database.", database_up)
    yield GaugeMetricFamily("wakelog_write_backlog", "Changes that wait for the writer.", store.backlog)
    disk = store.settings.data
    if not store.database.postgres:
        database = Path(str(store.database.url.database))
        disk = database.parent
        yield GaugeMetricFamily("wakelog_database_bytes", "The size of SQLite's file.", _size(database))
        yield GaugeMetricFamily(
            "wakelog_wal_bytes", "The size of SQLite's log.", _size(Path(f"{database}-wal"))
        )
    with suppress(OSError):
        yield GaugeMetricFamily("wakelog_disk_free_bytes", "Room for the data.", shutil.disk_usage(disk).free)
    yield from _of_traffic(store.part(Traffic))
    yield from ProcessCollector(registry=None).collect()
    memory = sum(map(_resident_bytes, running_children()))
    yield GaugeMetricFamily(
        "wakelog_workers_resident_memory_bytes", "Of the writer and other children.", memory
    )


def _of_traffic(traffic: Traffic) -> Iterator[Metric]:
    by_status: Counter[tuple[str, int]] = Counter()
    by_bucket: Counter[tuple[str, int]] = Counter()
    for (route, status, bucket), count in traffic.replies.items():
        by_status[route, status] += count
        by_bucket[route, bucket] += count
    requests = CounterMetricFamily("wakelog_requests", "Requests answered.", labels=["route", "status"])
    for (route, status), count in sorted(by_status.items()):
        requests.add_metric([route, str(status)], count)
    durations = HistogramMetricFamily("wakelog_request_seconds", "Until the reply began.", labels=["route"])
    bounds = [*map(str, BUCKETS), "+Inf"]
    for route, seconds in sorted(traffic.seconds.items()):
        counts = accumulate(by_bucket[route, bucket] for bucket in range(len(bounds)))
        durations.add_metric([route], list(zip(bounds, counts, strict=True)), seconds)
    yield from (requests, durations)


def _resident_bytes(pid: int) -> float:
    families = ProcessCollector(pid=lambda: pid, registry=None).collect()
    return sum(
        family.samples[0].value for family in families if family.name == "process_resident_memory_bytes"
    )


def _size(path: Path) -> int:
    with suppress(FileNotFoundError):
        return path.stat().st_size
    return 0


def _epoch(time: str | None) -> float:
    return datetime.fromisoformat(time).timestamp() if time else 0
