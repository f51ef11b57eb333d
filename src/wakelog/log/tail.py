"""The end of a company's log, read once and shared by all the streams on this node."""

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from time import monotonic
from typing import NamedTuple

from wakelog.access.credentials import Credentials
from wakelog.log import rows
from wakelog.model.problems import Unavailable
from wakelog.query.matcher import Candidate
from wakelog.query.tree import EVERYTHING, Node
from wakelog.storage.reader import Reader
from wakelog.storage.store import Store

WINDOW = 500
TICK_SECONDS = 0.25

_REMOVAL = b'"type":"audit.purged"'
_LONGEST_WAIT = 5
_WOKEN_AT_ONCE = 20
_MOST_KEPT = 2_000
_MOST_KEPT_BYTES = 4 * 1024 * 1024


class Entry:
    def __init__(self, seq: int, json: bytes) -> None:
        self.seq, self.json = seq, json

    @cached_property
    def candidate(self) -> Candidate:
        return Candidate(rows.decode_event(self.json))

    def matches(self, query: Node) -> bool:
        return query == EVERYTHING or self.candidate.matches(query)


class Stretch(NamedTuple):
    """The hot events after some seq, up to and including `end`."""

    entries: list[Entry]
    end: int


def read_after(reader: Reader, seq: int) -> Stretch:
    entries = [Entry(*row) for row in rows.json_after(reader, seq, WINDOW)]
    return Stretch(entries, entries[-1].seq if len(entries) == WINDOW else rows.last_seq(reader))


class Tail:
    def __init__(self, store: Store, company: int, end: int) -> None:
        self.end = end
        self.followers = 0
        self._store, self._company = store, company
        self._entries: list[Entry] = []
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._to_wake = 0

    def after(self, seq: int) -> list[Entry] | None:
        """None if the tail does not reach back that far."""
        missing = self.end - seq
        return [] if missing <= 0 else self._entries[-missing:] if missing <= len(self._entries) else None

    def forget(self) -> None:
        self._entries = []

    def wait(self) -> asyncio.Future[None]:
        """Until there are new events, a credential has changed, or a few seconds have passed."""
        self._waiting.append(asyncio.get_running_loop().create_future())
        return self._waiting[-1]

    async def run(self) -> None:
        store, seen = self._store, None
        with store.signals.watch(self._company, "events") as watch:
            while self.followers:
                behind, access = False, None
                with suppress(Unavailable):
                    behind = self._add(await store.read(self._company, read_after, self.end))
                    access = await store.part(Credentials).changes()
                if seen != (seen := (self.end, access, store.signals.closing, monotonic() // _LONGEST_WAIT)):
                    if not self._to_wake:
                        asyncio.get_running_loop().call_soon(self._wake_some)
                    self._to_wake = len(self._waiting)
                if not behind:
                    await watch.wait(TICK_SECONDS)

    def _wake_some(self) -> None:
        """A few at a time, so that new events arrive meanwhile and those woken later get them too."""
        for _ in range(min(self._to_wake, _WOKEN_AT_ONCE)):
            self._to_wake -= 1
            if not (waiting := self._waiting.popleft()).cancelled():
                waiting.set_result(None)
        if self._to_wake:
            asyncio.get_running_loop().call_soon(self._wake_some)

    def _add(self, stretch: Stretch) -> bool:
        if any(_REMOVAL in entry.json for entry in stretch.entries):
            self.forget()  # The signal may be lost between nodes.
        whole = stretch.end - self.end == len(stretch.entries)
        self._entries = (self._entries + stretch.entries)[-_MOST_KEPT:] if whole else []
        if stretch.entries and sum(len(entry.json) for entry in self._entries) > _MOST_KEPT_BYTES:
            self._entries = stretch.entries if whole else []
        self.end = stretch.end
        return len(stretch.entries) == WINDOW


class Tails:
    """Get it with `store.part(Tails)`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._running: dict[int, Tail] = {}
        # An event that was erased must not be served from memory.
        store.signals.on("retention", self._forget)

    def _forget(self) -> None:
        for tail in self._running.values():
            tail.forget()

    @contextmanager
    def follow(self, company: int, last_seq: int) -> Iterator[Tail]:
        if (tail := self._running.get(company)) is None:
            tail = self._running[company] = Tail(self._store, company, last_seq)
            self._store.spawn(tail.run())
        tail.followers += 1
        try:
            yield tail
        finally:
            tail.followers -= 1
            if not tail.followers:
                del self._running[company]
