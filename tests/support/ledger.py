"""The clients' own record of what they sent and what was acknowledged, to hold a server to."""

import io
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx

from tests.support.retention import aged
from tests.support.site import eventually
from tests.support.trail import fetch
from wakelog.audit.checkpoints import VerifierKey
from wakelog.audit.verify import verify_bundle

OURS = "category:task,deployment"
NO_EXPORT_LIMIT = "--export-interval", "0"


class Ledger:
    """`refusals` are the statuses that a fault may cause. Any other fails the test."""

    def __init__(self, owner, refusals=(503,)):
        self.owner, self.refusals = owner, refusals
        self.acknowledged, self.unanswered, self.checkpoint = set(), [], None
        self._numbers = itertools.count()

    def events(self, count, days=0, **fields):
        """Every tenth is an audit entry."""
        numbers = [next(self._numbers) for _ in range(count)]
        return [
            aged(days, f"e{n}", "task.completed" if n % 10 else "deployment.completed")
            | {"note": f"Number {n} " * 8, **fields}
            for n in numbers
        ]

    def send(self, batch):
        """Whether it was acknowledged."""
        response = self.attempt("/events", batch)
        if response is None:
            self.unanswered.append(batch)
            return False
        assert response["accepted"] + response["duplicates"] == len(batch), response
        self.acknowledged.update(event["id"] for event in batch)
        return True

    def attempt(self, path, body=None):
        """The reply to a POST, or None if the fault got in its way."""
        try:
            response = self.owner.request("POST", path, body)
        except httpx.TransportError:
            return None
        if response.is_success:
            return response.json()
        assert response.status_code in self.refusals, response.text
        assert response.status_code != 503 or "retry-after" in response.headers
        return None

    @contextmanager
    def traffic(self, *sizes, pause=0.05):
        """A client for each size of batch, sending until the block ends."""
        done = threading.Event()

        def client(size):
            while not done.wait(pause):
                self.send(self.events(size))

        with ThreadPoolExecutor(len(sizes)) as pool:
            clients = [pool.submit(client, size) for size in sizes]
            try:
                yield
            finally:
                done.set()
        for one in clients:
            one.result()

    def wait_for_more(self, count):
        enough = len(self.acknowledged) + count
        eventually(lambda: len(self.acknowledged) >= enough, 60)

    def check(self):
        """Nothing acknowledged is missing, no batch is there in part, and sending again repeats nothing."""
        found = set(self.owner.ids(OURS))
        assert self.acknowledged - found == set()
        unanswered, self.unanswered = self.unanswered, []
        for batch in unanswered:
            assert len({event["id"] in found for event in batch}) == 1, "A batch was stored in part."
            assert self.send(batch)
        self.check_trail()

        events = self.owner.search()
        ours = [event["id"] for event in events if event["type"].startswith(("task.", "deployment."))]
        assert sorted(ours) == sorted(self.acknowledged)
        assert sorted(event["seq"] for event in events) == list(range(1, len(events) + 1))
        assert sum(row["count"] for row in self.owner.get("/stats", q=OURS)["items"]) == len(ours)

    def check_trail(self):
        """It verifies, and extends the one that was checked last."""
        key = VerifierKey.read(self.owner.get("/audit/key")["key"])
        bundle = io.BytesIO(fetch(self.owner, "/audit/bundle"))
        self.checkpoint = verify_bundle(bundle, key, self.checkpoint).checkpoint
