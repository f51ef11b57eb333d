"""The Agents pages, and what it costs to keep 500 agents waiting on their inboxes."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import uvloop

from bench.connection import HOST
from bench.harness import Bench
from bench.load import raw_request
from bench.server import Server
from bench.timing import Latency
from wakelog.client.api import LONG_POLL_SECONDS

POLLING = 500
# An agent's last contact is written in every second round, and its key read again in every third.
ROUNDS = 6
PAGES: dict[str, tuple[str, dict[str, object]]] = {
    "Agents": ("/agents", {}),
    "Agents, searched": ("/agents", {"search": "design"}),
    "All activity": ("/feed", {}),
    "All activity, one name, all time": ("/feed", {"search": "designer", "range": "all"}),
    "All activity, one letter": ("/feed", {"search": "r"}),
    "All activity, no match, all time": ("/feed", {"search": "zzz", "range": "all"}),
    "Teams": ("/teams", {}),
    "An agent's timeline": ("/agents/designer", {}),
    "An agent's activity log": ("/agents/designer/log", {}),
    "An agent's settings": ("/agents/designer/settings", {}),
}


def run(bench: Bench) -> None:
    with bench.serve() as server:
        keys = [
            server.api.post("/api/v1/agents", {"id": f"waiting-{number}", "key": True})["key"]
            for number in range(POLLING)
        ]
        browser = server.sign_in()
        for name, (path, parameters) in PAGES.items():
            bench.results.latency(name, browser.time(path, **parameters), under=50)
        before = server.cpu_seconds()
        time.sleep(5)
        note = f"{(server.cpu_seconds() - before) / 5:.1%} of it with nobody waiting"
        share, polls, waking = uvloop.run(wait_and_wake(server, keys))
    bench.results.check("idle polls were renewed", polls >= POLLING * 0.9, True)
    bench.results.add(f"{POLLING} idle long polls", 100 * share, "% of a core", under=5, note=note)
    bench.results.latency("From sending a trigger to its arrival", waking, note="two commits")


async def wait_and_wake(server: Server, keys: list[str]) -> tuple[float, int, Latency]:
    """The server's share of a core over one whole round of polls, how many ended, and the time to wake."""
    replies: list[bytes] = []
    async with asyncio.timeout((ROUNDS + 3) * LONG_POLL_SECONDS):
        agents = [
            asyncio.create_task(poll(server, key, LONG_POLL_SECONDS * number / len(keys), replies))
            for number, key in enumerate(keys[1:])
        ]
        await asyncio.sleep(LONG_POLL_SECONDS + 1)
        replies.clear()
        cpu, started = server.cpu_seconds(), time.perf_counter()
        await asyncio.sleep(ROUNDS * LONG_POLL_SECONDS)
        share = (server.cpu_seconds() - cpu) / (time.perf_counter() - started)
        waking = await asyncio.to_thread(time_waking, server, keys[0])
    for agent in agents:
        agent.cancel()
    return share, sum(b'"items":[]' in reply for reply in replies) // ROUNDS, waking


async def poll(server: Server, key: str, delay: float, replies: list[bytes]) -> None:
    await asyncio.sleep(delay)
    path = f"/api/v1/inbox?wait={LONG_POLL_SECONDS}&limit=1"
    reader, writer = await asyncio.open_connection(HOST, server.port)
    try:
        while True:
            writer.write(raw_request("GET", path, server.port, server.credentials(key)))
            replies.append(await reader.readuntil(b"null}"))
    finally:
        writer.close()


def time_waking(server: Server, key: str) -> Latency:
    agent, samples = server.connect(key), []
    agent.get("/api/v1/inbox")
    with ThreadPoolExecutor(1) as thread:
        for _ in range(50):
            waiting = thread.submit(agent.get, "/api/v1/inbox", wait=10)
            time.sleep(0.03)
            sent = time.perf_counter()
            server.api.post("/api/v1/agents/waiting-0/triggers", {})
            (item,) = waiting.result()["items"]
            samples.append((time.perf_counter() - sent) * 1000)
            agent.post("/api/v1/inbox/ack", {"ids": [item["id"]]})
    return Latency(samples)
