"""Counts a node's replies in plain dictionaries, because Prometheus's own counters take a lock each."""

from bisect import bisect_left
from collections import Counter, defaultdict
from time import perf_counter

from wakelog.storage.store import Store

BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)


class Traffic:
    """Get it with `store.part(Traffic)`. A route is a template, never an address, which may hold ids."""

    def __init__(self, store: Store) -> None:
        self.replies: Counter[tuple[str, int, int]] = Counter()
        """By route, status and bucket."""
        self.seconds: defaultdict[str, float] = defaultdict(float)

    def note(self, route: str, status: int, began: float) -> None:
        took = perf_counter() - began
        self.replies[route, status, bisect_left(BUCKETS, took)] += 1
        self.seconds[route] += took
