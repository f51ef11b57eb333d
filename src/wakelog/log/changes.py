"""Tells a page which topics have changed, without revealing changes that its viewer may not see.

A signal's key, if it has one, is the agent that it concerns.
"""

import time
from collections.abc import AsyncIterator, Awaitable, Callable

from wakelog.access import Caller
from wakelog.log.rollups import IS_RESTRICTED_SQL
from wakelog.log.rows import last_seq
from wakelog.log.stream import HEARTBEAT_SECONDS
from wakelog.storage.reader import Reader
from wakelog.storage.signals import ANY_TOPIC
from wakelog.storage.store import Store

_NEEDED = {
    "events": "log",
    "retention": "manage",
    "arrivals": "manage",
    "activities": "activities",
    "approvals": "log",
    "messages": "message",
    "spend": "log",
    "queries": "log",
    "webhooks": "manage",
    "budgets": "log",
    "budget_removals": "log",
}
_RECHECK_SECONDS = 0.5


async def changed_topics(store: Store, identify: Callable[[], Awaitable[Caller]]) -> AsyncIterator[set[str]]:
    """An empty set opens the stream, and is its heartbeat."""
    caller = await identify()
    caller.require_member()
    with store.signals.watch(caller.company, ANY_TOPIC) as watch:
        position = await store.read(caller.company, last_seq)
        yield set()
        spoke = time.monotonic()
        while not store.signals.closing:
            signals = await watch.wait(_RECHECK_SECONDS)
            caller = await identify()
            topics = {signal.topic for signal in signals if not signal.key or caller.sees(signal.key)}
            if "events" in topics and (caller.agents is not None or not caller.can("audit")):
                visible, position = await store.read(caller.company, _any_visible_after, caller, position)
                topics -= set() if visible else {"events"}
            topics = {topic for topic in topics if topic not in _NEEDED or caller.can(_NEEDED[topic])}
            if topics or time.monotonic() - spoke > HEARTBEAT_SECONDS:
                spoke = time.monotonic()
                yield topics


def _any_visible_after(reader: Reader, caller: Caller, seq: int) -> tuple[bool, int]:
    shown = "TRUE" if caller.can("audit") else f"NOT {IS_RESTRICTED_SQL}"
    statement = f"SELECT DISTINCT agent FROM events WHERE company = ? AND seq > ? AND {shown}"
    return any(caller.sees(agent) for (agent,) in reader.sql(statement, (reader.company, seq))), last_seq(
        reader
    )
