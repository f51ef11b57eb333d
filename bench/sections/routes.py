"""Every route and page in the permission test's table, slowest first. Client and server share a process."""

from contextlib import closing
from functools import partial

from bench.harness import Bench
from bench.server import OWNER
from bench.timing import Latency, milliseconds
from tests.support.receiver import Receiver
from tests.support.routes import ANYONE, READS, ROUTES, Route
from tests.support.site import Company, Site
from tests.support.world import World
from wakelog.storage.settings import Settings

RUNS = 5
SLOWEST_SHOWN = 25
# These have sections of their own, or never end.
LEFT_OUT = ("export", "bundle", "/stream", "/changes")


def run(bench: Bench) -> None:
    with bench.install() as install, closing(Receiver()) as receiver:
        settings = Settings(install.data, install.database, webhook_allow=("127.0.0.0/8",))
        with closing(Site(settings).start()) as site:
            world = World(Company(site, "Bench", OWNER, install.key), receiver)
            (event,) = world.owner.get("/events", q="agent:designer type:task.completed", limit=1)["items"]
            busy = {kind: event[kind] for kind in ("agent", "team", "task", "run")} | {"event": event["id"]}
            timed = [
                (time_route(world, route, busy), name_of(route))
                for route in ROUTES
                if route.allowed != ANYONE and not any(part in route.address for part in LEFT_OUT)
            ]
    timed.sort(key=lambda pair: -pair[0].median)
    for latency, name in timed[:SLOWEST_SHOWN]:
        bench.results.latency(name, latency)
    bench.results.latency(f"The median of all {len(timed)}", Latency([one.median for one, _ in timed]))


def time_route(world: World, route: Route, busy: dict[str, str]) -> Latency:
    """A member's read is about the history's busiest agent."""
    api = world.owner if "owner" in route.allowed else world.agent
    samples = []
    for _ in range(RUNS):
        ids = (busy if route in READS and api is world.owner else {}) | world.spares(route)
        samples.append(milliseconds(partial(world.send, api, route, ids)))
    return Latency(samples)


def name_of(route: Route) -> str:
    tool = route.body["params"]["name"] if isinstance(route.body, dict) and "jsonrpc" in route.body else ""
    return f"{route.request} {tool}".strip()
