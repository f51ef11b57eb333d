"""Waits for an agent's next items. An idle wait reads once, and then costs nothing until it is signalled."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from wakelog.access import Caller
from wakelog.fleet.agents.state import INACTIVE
from wakelog.fleet.agents.tracking import note_contact
from wakelog.fleet.inbox.leases import lease, release
from wakelog.model.inbox import Item, ItemKind
from wakelog.model.problems import Unavailable
from wakelog.model.times import to_millis
from wakelog.storage.reader import Reader
from wakelog.storage.signals import Watch
from wakelog.storage.store import Store

_NOTING_SECONDS = 5
_SEEN_LATELY_MS = 45_000
_OUTLOOK = """
    SELECT status, reported, last_seen, (
        SELECT min(leased_until) FROM inbox
        WHERE company = agents.company AND agent = agents.id AND kind IN ({})
    ) FROM agents WHERE company = ? AND id = ?
"""


class Outlook(NamedTuple):
    first_contact: bool
    seen_lately: bool
    seconds_to_next: float
    """Until an item is free, as things stand."""


class Attendance:
    """Gathers the agents that poll, so that all of them are marked as seen in one write."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._seen: dict[int, set[str]] = {}

    def note(self, agent: Caller) -> None:
        if agent.company not in self._seen:
            self._store.spawn(self._write_soon(agent.company))
        self._seen.setdefault(agent.company, set()).add(agent.id)

    async def _write_soon(self, company: int) -> None:
        await asyncio.sleep(_NOTING_SECONDS)
        with suppress(Unavailable):
            await self._store.write(company, note_contact, list(self._seen.pop(company)))


async def take(
    store: Store,
    identify: Callable[[], Awaitable[Caller]],
    hung_up: asyncio.Future[None],
    *,
    kinds: Sequence[ItemKind],
    limit: int,
    wait: float,
) -> list[Item]:
    agent = await identify()
    agent.require_agent()
    company, signals, loop = agent.company, store.signals, asyncio.get_running_loop()
    deadline = loop.time() + wait
    with signals.watch(company, "inbox", agent.id) as news, signals.watch(company, "access") as access:
        while True:
            outlook = await store.read(company, _look, agent.id, kinds)
            if outlook.first_contact:
                await store.write(company, note_contact, [agent.id])
                continue
            if not outlook.seen_lately:
                store.part(Attendance).note(agent)
            if outlook.seconds_to_next <= 0 and not hung_up.done():
                items = await store.write(company, lease, await identify(), kinds, limit)
                if items and hung_up.done():
                    await store.write(company, release, agent, [item.id for item in items])
                if items:
                    return items
                continue
            left = deadline - loop.time()
            if left <= 0 or signals.closing or hung_up.done():
                return []
            heard = await _hear([news, access], hung_up, min(left, outlook.seconds_to_next))
            if not heard and left < outlook.seconds_to_next:
                return []
            await identify()


async def _hear(watches: list[Watch], hung_up: asyncio.Future[None], seconds: float) -> bool:
    waits = [asyncio.create_task(watch.wait(seconds)) for watch in watches]
    try:
        endings: list[asyncio.Future[Any]] = [*waits, hung_up]
        await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
        return any(wait.done() and wait.result() for wait in waits)
    finally:
        for wait in waits:
            wait.cancel()


def _look(reader: Reader, agent: str, kinds: Sequence[ItemKind]) -> Outlook:
    statement = _OUTLOOK.format(", ".join("?" * len(kinds)))
    ((status, reported, last_seen, free_at),) = reader.sql(statement, [*kinds, reader.company, agent])
    now = to_millis(reader.now)
    never = free_at is None or status in INACTIVE
    seen_lately = now - (last_seen or 0) < _SEEN_LATELY_MS
    return Outlook(reported is None, seen_lately, float("inf") if never else (free_at - now) / 1000)
