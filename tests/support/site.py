"""A real server in a thread, with a clock that tests can move, and a fresh company for each test."""

import asyncio
import itertools
import threading
import time
from contextlib import AsyncExitStack
from datetime import timedelta

import httpx
import pytest

from wakelog import rules
from wakelog.access import agents, companies, keys, members, tokens
from wakelog.access.credentials import Credential, Credentials
from wakelog.fleet.attention import watch
from wakelog.model.times import system_clock
from wakelog.storage.reader import INSTALL
from wakelog.storage.schema import access
from wakelog.storage.settings import Settings
from wakelog.storage.sweeper import sweep
from wakelog.storage.transaction import WAKELOG
from wakelog.web import server

_numbers = itertools.count(1)

# Or moving the clock would put attention events into other tests' logs, at any moment. See `Site.review`.
watch.TICK_SECONDS = 86_400


class Clock:
    """The real time, plus however far it has been moved."""

    def __init__(self):
        self.ahead = timedelta()

    def __call__(self):
        return system_clock() + self.ahead

    def advance(self, **amount):
        self.ahead += timedelta(**amount)


class Site:
    def __init__(self, settings):
        self.settings, self.clock, self.port = settings, Clock(), 0
        self.http = httpx.Client(timeout=30, trust_env=False, verify=False)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._stack = AsyncExitStack()

    def start(self):
        listener = server.listen("127.0.0.1", self.port)
        self.url, self.port = server.address_of(listener), listener.getsockname()[1]
        running = server.running(self.settings, listener, self.clock, threaded=True)
        self.store = self.run(self._stack.enter_async_context(running))
        return self

    def stop(self):
        self.run(self._stack.aclose())

    def restart(self):
        self.stop()
        self.start()

    def close(self):
        self.stop()
        self.http.close()
        self.run(self._loop.shutdown_asyncgens())
        self.run(self._loop.shutdown_default_executor())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def run(self, coroutine):
        """Run on the server's event loop."""
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def sweep(self):
        """Do what is due now, without waiting for the server's own sweep."""
        self.run(sweep(self.store, rules.DEADLINES))

    def review(self):
        """Write the events of what has come to need attention."""
        self.run(watch.review(self.store))

    def new_company(self, name=None):
        name, email = name or f"Company {next(_numbers)}", f"owner@company{next(_numbers)}.example"
        founding = companies.Founding(name, email, "Olivia Owner")
        return Company(
            self, name, email, self.run(self.store.write(INSTALL, companies.found, founding)).secret
        )


class Api:
    """Requests under /api/v1 with one key. `get` and the like expect success and give the JSON."""

    def __init__(self, site, key, id=None):
        self.site, self.key, self.id = site, key, id
        self.headers = {"Authorization": f"Bearer {key}"} if key else {}

    @property
    def caller(self):
        return self.site.run(self.site.store.part(Credentials).identify(Credential(self.key)))

    def request(self, method, path, json=None, *, content=None, headers=None, **params):
        """The response, whatever its status."""
        url, headers = f"{self.site.url}/api/v1{path}", self.headers | (headers or {})
        return self.site.http.request(
            method, url, json=json, content=content, headers=headers, params=params or None
        )

    def call(self, method, path, json=None, **options):
        response = self.request(method, path, json, **options)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None

    def get(self, path, **params):
        return self.call("GET", path, **params)

    def post(self, path, json=None, **params):
        return self.call("POST", path, json, **params)

    def patch(self, path, json=None, **params):
        return self.call("PATCH", path, json, **params)

    def delete(self, path, **params):
        return self.call("DELETE", path, **params)

    def refused(self, status, method, path, json=None, **options):
        """The detail of a refusal, which must have that status."""
        response = self.request(method, path, json, **options)
        assert response.status_code == status, f"{method} {path}: {response.status_code} {response.text}"
        return response.json()["detail"]

    def every(self, path, **params):
        page = self.get(path, **params)
        items = page["items"]
        while page["next"]:
            page = self.get(path, **params, cursor=page["next"])
            items += page["items"]
        return items

    def report(self, *events):
        receipt = self.post("/events", list(events))
        assert not receipt["rejected"], receipt["rejected"]
        return receipt

    def search(self, q="", **params):
        return self.every("/events", q=q, **{"limit": 1000} | params)

    def ids(self, q="", **params):
        return [event["id"] for event in self.search(q, **params)]

    def stream(self, path="/stream", headers=None, **params):
        url, headers = f"{self.site.url}/api/v1{path}", self.headers | (headers or {})
        return self.site.http.stream("GET", url, headers=headers, params=params)


class Company:
    def __init__(self, site, name, email, owners_key):
        self.site, self.name, self.email = site, name, email
        caller = Api(site, owners_key).caller
        self.number, self.id = caller.company, caller.company_id
        self.owner = Api(site, owners_key, caller.id)
        self.service = self._with_key("service", "orchestrator")

    def read(self, query, *args, **kwargs):
        return self.site.run(self.site.store.read(self.number, query, *args, **kwargs))

    def write(self, change, *args, **kwargs):
        """`change` must belong to the `wakelog` package or to tests/support, so that it pickles."""
        return self.site.run(self.site.store.write(self.number, change, *args, **kwargs))

    def agent(self, id="designer", team=None, name=None):
        self.write(agents.register, id, name or id, team)
        return self._with_key("agent", id)

    def member(self, name="mia", role="member", permissions=None, agents=None):
        id = self.write(members.add, f"{name}@{self.email.partition('@')[2]}", name.capitalize(), role)
        self.write(_limit_member, id, permissions or {}, agents)
        return self._with_key("member", id)

    def cookie(self, member=None):
        """The name and value of a cookie that is signed in as the member, or else the owner."""
        return f"wakelog_session_{self.site.port}", self.write(
            tokens.issue, "session", (member or self.owner).id
        )

    def page(self, path, member=None, **params):
        """A dashboard page's response, without a browser."""
        headers = {"Cookie": "=".join(self.cookie(member))}
        return self.site.http.get(self.site.url + path, headers=headers, params=params or None)

    def sign_in(self, page, member=None):
        """Sign a Playwright page's browser in."""
        name, value = self.cookie(member)
        page.context.add_cookies([{"name": name, "value": value, "url": self.site.url}])

    def _with_key(self, kind, holder):
        return Api(self.site, self.write(keys.issue, WAKELOG, kind, holder, holder)[1], holder)


def _limit_member(tx, id, permissions, agents):
    tx.update(
        access.members, access.members.c.id == id, permissions=permissions, agents=agents, joined=tx.now
    )


def eventually(check, seconds=15):
    """The first true result of `check()`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.02)
    return result


@pytest.fixture(scope="session")
def shared_site(new_database, tmp_path_factory):
    site = Site(Settings(tmp_path_factory.mktemp("data"), new_database(), webhook_allow=("127.0.0.0/8",)))
    yield site.start()
    site.close()


@pytest.fixture
def site(shared_site):
    """One server for each database, shared by the tests."""
    yield shared_site
    shared_site.clock.ahead = timedelta()


@pytest.fixture
def company(site):
    return site.new_company()


@pytest.fixture
def new_site(new_database, tmp_path):
    """Starts a server of the test's own, with no company. Keywords are `Settings`."""
    sites = []

    def start(**settings):
        defaults = {"data": tmp_path / f"data{len(sites)}"} | (
            {} if "db" in settings else {"db": new_database()}
        )
        sites.append(Site(Settings(**defaults | settings)))
        return sites[-1].start()

    yield start
    for site in sites:
        site.close()
