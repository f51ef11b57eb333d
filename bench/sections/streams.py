"""From sending an event to its arrival on each of 1,000 open streams, at 100 events a second."""

import asyncio
import bisect
import gc
import itertools
import re
import time
from collections.abc import Iterator
from contextlib import suppress

import msgspec
import uvloop

from bench.connection import HOST
from bench.fleet import Event
from bench.harness import Bench
from bench.load import Sender, raw_request
from bench.server import EVENTS, Server
from bench.timing import Latency

STREAMS = 1000
PER_SECOND = 100
SECONDS = 5
PATIENCE_SECONDS = 60
TICK = re.compile(rb'"id":"tick-(\d+)"')


class Listener(asyncio.Protocol):
    """Only notes what came and when. Reading it waits until the measuring is over."""

    def __init__(self) -> None:
        self.times: list[float] = []
        self.chunks: list[bytes] = []

    def data_received(self, data: bytes) -> None:
        self.times.append(time.perf_counter())
        self.chunks.append(data)

    def has(self, text: bytes) -> bool:
        return text in b"".join(self.chunks[-20:])

    def arrivals(self) -> Iterator[tuple[int, float]]:
        ends = list(itertools.accumulate(map(len, self.chunks)))
        for tick in TICK.finditer(b"".join(self.chunks)):
            yield int(tick[1]), self.times[bisect.bisect_left(ends, tick.end())]


def run(bench: Bench) -> None:
    fresh = bench.workload.fresh(PER_SECOND * SECONDS)
    events = [event | {"id": f"tick-{number}"} for number, event in enumerate(fresh)]
    with bench.serve() as server:
        gc.disable()  # A collection in this process would count as the server's delay.
        try:
            sent, listeners, memory = uvloop.run(broadcast(server, events))
        finally:
            gc.enable()
    order = [number for number, _ in listeners[0].arrivals()]
    bench.results.check("the events on the first stream", sorted(order), list(range(len(events))))
    delays, whole = [], 0
    for listener in listeners:
        arrivals = list(listener.arrivals())
        whole += [number for number, _ in arrivals] == order
        delays += [(arrived - sent[number]) * 1000 for number, arrived in arrivals]
    bench.results.check("streams that had those events in that order", whole, STREAMS)
    latency = Latency(delays)
    rate = (len(sent) - 1) / (sent[-1] - sent[0])
    note = f"median {latency.median:.0f} ms, at {rate:.0f} events/s; includes the commit"
    bench.results.add(f"To {STREAMS:,} streams, p99", latency.percentile(99), "ms", under=100, note=note)
    bench.results.add(f"Memory with {STREAMS:,} streams", memory, "MB")


async def broadcast(server: Server, events: list[Event]) -> tuple[list[float], list[Listener], float]:
    service = server.credentials(server.new_key(service=True))
    requests = [raw_request("POST", EVENTS, server.port, service, msgspec.json.encode(one)) for one in events]
    streams = [await open_stream(server) for _ in range(STREAMS)]
    listeners = [listener for _, listener in streams]
    await until_all_have(listeners, b"HTTP/1.1 200")
    sent = await send_steadily(server.port, requests)
    with suppress(TimeoutError):
        await until_all_have(listeners, f'"{events[-1]["id"]}"'.encode())
    memory = server.memory_mb()
    for transport, _ in streams:
        transport.close()
    return sent, listeners, memory


async def open_stream(server: Server) -> tuple[asyncio.Transport, Listener]:
    transport, listener = await asyncio.get_running_loop().create_connection(Listener, HOST, server.port)
    transport.write(raw_request("GET", "/api/v1/stream", server.port, server.credentials()))
    return transport, listener


async def until_all_have(listeners: list[Listener], text: bytes) -> None:
    async with asyncio.timeout(PATIENCE_SECONDS):
        for listener in listeners:
            while not listener.has(text):  # noqa: ASYNC110
                await asyncio.sleep(0.05)


async def send_steadily(port: int, requests: list[bytes]) -> list[float]:
    """Returns when each was sent. A slow reply does not hold up the next, which takes a new connection."""
    sent: list[float] = []
    idle: list[Sender] = []

    async def send(request: bytes) -> None:
        sender = idle.pop() if idle else await Sender.open(port)
        await sender.send(request)
        idle.append(sender)

    started = time.perf_counter()
    async with asyncio.timeout(SECONDS + PATIENCE_SECONDS), asyncio.TaskGroup() as sending:
        for number, request in enumerate(requests):
            await asyncio.sleep(started + number / PER_SECOND - time.perf_counter())
            sent.append(time.perf_counter())
            sending.create_task(send(request))
    for sender in idle:
        sender.writer.close()
    return sent
