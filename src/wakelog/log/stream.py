"""Follows the log by position, so that nothing is skipped or repeated however slow the reader is."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import NamedTuple

from wakelog.access import Caller
from wakelog.log import rows
from wakelog.log.scope import scoped
from wakelog.log.tail import Entry, Stretch, Tails, read_after
from wakelog.log.views import Views
from wakelog.model.problems import BadInput
from wakelog.query.tree import Node
from wakelog.storage.reader import Reader
from wakelog.storage.store import Store

HEARTBEAT_SECONDS = 10


class Gap(NamedTuple):
    """Events that have left the hot store."""

    first: int
    last: int


class Progress(NamedTuple):
    found: list[Entry | Gap]
    position: int


async def follow(
    store: Store, identify: Callable[[], Awaitable[Caller]], q: str, tz: str | None, after: int | None
) -> AsyncIterator[Progress]:
    """Yields at once, then for each match and heartbeat. The caller is checked again at every step."""
    caller, opened = await identify(), store.clock()
    caller.require("log")
    query = await store.read(caller.company, scoped, caller, q, tz, opened)
    last_seq = await store.read(caller.company, rows.last_seq)
    position = last_seq if after is None else after
    if position > last_seq:
        raise BadInput(f"after is {position}, but the log ends at {last_seq}.")
    yield Progress([], position)
    spoke = resolved = time.monotonic()
    with store.part(Tails).follow(caller.company, last_seq) as tail:
        while not store.signals.closing:
            if position >= tail.end:
                await tail.wait()
            if (current := await identify()) != caller or time.monotonic() - resolved > HEARTBEAT_SECONDS:
                caller, resolved = current, time.monotonic()
                caller.require("log")
                query = await store.read(caller.company, scoped, caller, q, tz, opened)
            if (entries := tail.after(position)) is not None:
                found, position = _select(Stretch(entries, position + len(entries)), position, query)
            else:
                found, position = await store.read(caller.company, _catch_up, position, query)
            if any(isinstance(one, Entry) and one.candidate.event.audit is not None for one in found):
                await store.part(Views).record(caller, "stream", q)
            if found or time.monotonic() - spoke > HEARTBEAT_SECONDS:
                spoke = time.monotonic()
                yield Progress(found, position)


def _catch_up(reader: Reader, position: int, query: Node) -> Progress:
    return _select(read_after(reader, position), position, query)


def _select(stretch: Stretch, position: int, query: Node) -> Progress:
    found: list[Entry | Gap] = []
    for entry in stretch.entries:
        if entry.seq > position + 1:
            found.append(Gap(position + 1, entry.seq - 1))
        if entry.matches(query):
            found.append(entry)
        position = entry.seq
    if stretch.end > position:
        found.append(Gap(position + 1, stretch.end))
    return Progress(found, stretch.end)
