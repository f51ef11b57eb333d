"""With 50,000 open activities: an idle sweep, the pages, updates reaching a browser, and 10,000 reminders."""

import itertools
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial

import uvloop
from sqlalchemy import select

from bench.connection import Connection
from bench.harness import Bench
from bench.server import Server, prepare
from bench.timing import Latency, wait_until
from tests.support.browser import MISSING, find_chromium
from wakelog import rules
from wakelog.access.agents import register
from wakelog.cli import local
from wakelog.fleet.activities.records import Change, Line, Record, save
from wakelog.model.events import Actor
from wakelog.model.ids import new_id
from wakelog.model.times import system_clock
from wakelog.storage.database import Database
from wakelog.storage.reader import INSTALL, Reader
from wakelog.storage.schema.activities import activities
from wakelog.storage.schema.companies import companies
from wakelog.storage.settings import Settings
from wakelog.storage.store import open_store
from wakelog.storage.sweeper import sweep
from wakelog.storage.transaction import Transaction

AGENTS, EACH, DUE_EACH = 500, 100, 20
NOTICE = timedelta(seconds=4)
STEPS = 20
API = "/api/v1"
NOTE_ARRIVAL = """(text) => {
  window.arrival = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector("main").textContent.includes(text)) return;
      observer.disconnect();
      resolve(Date.now());
    });
    observer.observe(document.body, { subtree: true, childList: true, characterData: true });
  });
}"""


def run(bench: Bench) -> None:
    results = bench.results
    with bench.install() as install:
        settings = Settings(install.data, install.database)
        company = local.write(settings, INSTALL, first_company)
        for first in range(0, AGENTS, 50):
            local.write(settings, company, open_activities, range(first, first + 50))
        if install.database:
            local.write(settings, company, Transaction.sql, "ANALYZE")  # As autovacuum would within minutes.
        results.latency(f"Idle sweep, {AGENTS * EACH:,} open", uvloop.run(idle_sweeps(settings)), under=5)
        with Server(install) as server:
            time_pages(bench, server)
            time_reminders(bench, server, settings, company)


def first_company(tx: Transaction) -> int:
    return int(tx.scalar(select(companies.c.company)))


def open_activities(tx: Transaction, numbers: range) -> None:
    """Through the rules' own `save`, but many at once: over HTTP this would take minutes."""
    for number in numbers:
        agent = f"worker-{number}"
        register(tx, agent, agent, None)
        changes = []
        for place in range(EACH):
            activity = Record(
                company=tx.company,
                id=new_id(),
                agent=agent,
                title=f"Refund order {number}-{place}",
                origin=None,
                conversation=None,
                parent=None,
                resource_url=None,
                created=tx.now,
                updated=tx.now,
                next_step=tx.now,
            )
            if place % 2:
                activity.run(tx.now)
            else:
                activity.wait("time" if place < DUE_EACH * 2 else "reply", tx.now + timedelta(days=1), tx.now)
            changes.append(Change(activity, None, [Line("opened", "Started", Actor("agent", agent))]))
        save(tx, changes)


async def idle_sweeps(settings: Settings) -> Latency:
    samples = []
    async with open_store(settings, rules.RULES, threaded=True) as store:
        for _ in range(200):
            started = time.perf_counter()
            await sweep(store, rules.DEADLINES)
            samples.append((time.perf_counter() - started) * 1000)
    return Latency(samples[10:])


def time_pages(bench: Bench, server: Server) -> None:
    server.api.post(f"{API}/agents", {"id": "followed"})
    agent, pages = server.connect(server.new_key(agent="followed")), server.sign_in()
    conversation = server.api.post(f"{API}/conversations", {"agent": "followed"})["id"]
    for number in range(100):
        agent.post(f"{API}/conversations/{conversation}/messages", {"text": f"Message {number}"})
    id = agent.post(f"{API}/activities", {"title": "Review", "conversation": conversation})["id"]
    paths = {
        "Home": "/",
        "An agent's Activities tab": "/agents/worker-7/activities",
        "All open activities": "/activities",
        "One activity": f"/activities/{id}",
        "A chat of 100 messages": f"/chat/{conversation}",
    }
    for name, path in paths.items():
        bench.results.latency(name, pages.time(path), under=50)
    bench.results.latency("An agent lists its open ones", agent.time(f"{API}/activities", status="open"))
    for name, path in (("the chat", f"/chat/{conversation}"), ("Home", "/")):
        delay = Latency(list(arrivals(server, pages, path, agent, id)))
        note = f"median {delay.median:.0f} ms, from before the agent's request"
        bench.results.add(f"An update shows in {name}, p95", delay.p95, "ms", under=200, note=note)


def arrivals(server: Server, pages: Connection, path: str, agent: Connection, id: str) -> Iterator[float]:
    from playwright.sync_api import sync_playwright

    if (chromium := find_chromium()) is None:
        raise SystemExit(MISSING)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"]).new_page()
        name, _, value = pages.headers["Cookie"].partition("=")
        page.context.add_cookies([{"name": name, "value": value, "url": server.url}])
        page.goto(server.url + path)
        page.wait_for_selector("html[data-connection=open]")
        for _ in range(STEPS):
            page.wait_for_timeout(300)
            page.evaluate(NOTE_ARRIVAL, note := new_id())
            sent = time.time() * 1000
            agent.post(f"{API}/activities/{id}/updates", {"note": note})
            yield (
                page.evaluate("Promise.race([arrival, new Promise((_, fail) => setTimeout(fail, 30000))])")
                - sent
            )


def bring_forward(tx: Transaction, due: datetime) -> None:
    tx.update(activities, activities.c.waiting_for == "time", review_at=due, next_step=due, due=due)


def time_reminders(bench: Bench, server: Server, settings: Settings, company: int) -> None:
    loads = [prepare(bench.workload.fresh(10_000, variant), 500) for variant in range(1, 21)]
    local.write(settings, company, bring_forward, due := system_clock() + NOTICE)
    time.sleep(max(0, (due - system_clock()).total_seconds() - 0.5))
    with ThreadPoolExecutor() as pool, closing(Database(settings, writing=False)) as database:
        over, ask = threading.Event(), partial(scalar, database, company)
        wanted = itertools.takewhile(lambda _: not over.is_set(), loads)
        ingest = pool.submit(lambda: [server.post_batches(load, 4) for load in wanted])
        try:
            unreminded = f"SELECT min(due) <= {due.timestamp() * 1000:.0f} FROM activities"
            wait_until(lambda: not ask(unreminded), "the reminders", seconds=120, every=0.05)
            seconds, outlasted = (system_clock() - due).total_seconds(), not ingest.done()
        finally:
            over.set()
        rates = ingest.result()
        reminded = ask("SELECT count(DISTINCT activity) FROM inbox WHERE kind = 'reminder'")
    bench.results.check("activities with a reminder in the inbox", reminded, AGENTS * DUE_EACH)
    bench.results.check("ingest ran until the last reminder", outlasted, True)
    note = f"beside {sum(rates) / len(rates):,.0f} events/s of ingest, sent flat out"
    bench.results.add(f"{AGENTS * DUE_EACH:,} reminders due at once", seconds, "s", under=5, note=note)


def scalar(database: Database, company: int, statement: str) -> object:
    with database.reading() as connection:
        return Reader(connection, company, system_clock()).sql(statement)[0][0]
