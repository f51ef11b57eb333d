"""The Python client, connected to a test's company as the agent `designer`."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import wakelog
from tests.support.site import Site, eventually
from wakelog.storage.settings import Settings


class Rig:
    def __init__(self, site):
        self.site, self.company = site, site.new_company()
        self.owner, self.api = self.company.owner, self.company.agent("designer", team="growth")
        self.agent = wakelog.Agent(site.url, self.api.key, patience=0.3)
        self.client = wakelog.Client(site.url, self.owner.key)
        self.environment = os.environ | {"WAKELOG_URL": site.url, "WAKELOG_KEY": self.api.key}

    def async_agent(self):
        return wakelog.AsyncAgent(self.site.url, self.api.key, patience=0.3)

    def logged(self, q="-category:admin,agent,team,audit"):
        """What has been stored, oldest first, once the spool is empty."""
        assert self.agent.flush(20)
        return sorted(self.client.search(q), key=lambda event: event.seq)

    def python(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, *arguments], env=self.environment, **pipes | options)

    def pending_approval(self):
        return eventually(lambda: self.owner.get("/approvals", status="pending")["items"], 60)[0]

    @contextmanager
    def answering(self, *answers, reason="Not this month."):
        """A person who answers each request as it comes. Gives the list of what they saw."""
        seen = []

        def answer():
            for verdict in answers:
                seen.append(self.pending_approval())
                self.owner.post(f"/approvals/{seen[-1]['id']}/answer", {"answer": verdict, "reason": reason})

        with ThreadPoolExecutor(1) as person:
            answered = person.submit(answer)
            yield seen
            answered.result()

    @contextmanager
    def outage(self):
        self.site.stop()
        try:
            yield
        finally:
            self.site.start()

    def close(self):
        self.agent.close()
        self.client.close()


@pytest.fixture
def rig(site):
    rig = Rig(site)
    yield rig
    rig.close()


@pytest.fixture(scope="session")
def own_site(tmp_path_factory):
    """A SQLite server that may be stopped, for tests in which the database makes no difference."""
    site = Site(Settings(tmp_path_factory.mktemp("data")))
    yield site.start()
    site.close()


@pytest.fixture
def own_rig(own_site):
    rig = Rig(own_site)
    yield rig
    rig.close()
    own_site.clock.ahead *= 0
