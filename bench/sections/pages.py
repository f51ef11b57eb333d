"""The dashboard's pages as a signed-in browser gets them: how long each takes, and how large it is."""

from bench.connection import with_query
from bench.harness import Bench
from bench.server import EVENTS

PAGE_MS = 100
COMPLETION_MS = 50
MOST_KIB = 200

SEARCHES = {
    "the default view": "category:task,approval,budget since:today",
    "everything": "",
    "the last 7 days": "category:task,approval,budget since:7d",
    "one agent's failures": "agent:designer status:failed",
    "a common word": "the",
}


def run(bench: Bench) -> None:
    with bench.serve() as server:
        browser = server.sign_in()
        (event,) = server.api.get(EVENTS, q="type:task.completed", limit=1)["items"]

        def time(name: str, path: str, under: float | None = PAGE_MS, **parameters: object) -> bytes:
            page = browser.request("GET", with_query(path, parameters))
            size = len(page) / 1024
            bench.results.latency(name, browser.time(path, **parameters), under=under, note=f"{size:.0f} KiB")
            if size > MOST_KIB:
                bench.results.fault(f"{name} is larger than {MOST_KIB} KiB")
            return page

        for name, q in SEARCHES.items():
            page = time(f"Activity, {name}", "/activity", q=q)
            found = server.api.get(EVENTS, q=q)["items"]
            bench.results.check(f"rows of {name}", page.count(b'<details class="event"'), len(found))
            if b"data-pending" in page:
                time(f"Activity, {name}: the chart that follows", "/activity", None, q=q, count="")
        time("An open row", "/activity/event", id=event["id"])
        time("A task's timeline", f"/tasks/{event['task']}")
        time("A run's timeline", f"/runs/{event['run']}")
        for typed in ("agent:de", "type:", "task:lau", "payload."):
            time(f"Completing {typed}", "/activity/completions", COMPLETION_MS, before=typed)
        time("Counting new events", "/activity/arrivals", COMPLETION_MS, q="category:task", after=0)
