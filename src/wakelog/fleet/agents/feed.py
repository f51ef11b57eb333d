"""All activity: the lifecycle events of the whole fleet, newest first."""

from collections.abc import AsyncGenerator, Sequence
from typing import Any, get_args

from sqlalchemy import select

from wakelog.access import Caller
from wakelog.access.agents import seen_by
from wakelog.exports.allowance import record_export
from wakelog.fleet.agents.roster import named_like
from wakelog.log.search import Hit, page_of_events, search
from wakelog.model import limits
from wakelog.model.agents import FeedItem, FeedRange
from wakelog.model.events import encode
from wakelog.model.inbox import Trigger
from wakelog.model.pages import Page
from wakelog.query.tree import EVERYTHING, Field, Node, OfAgent, any_of
from wakelog.query.words import fold
from wakelog.storage.reader import Reader
from wakelog.storage.schema.agents import agents
from wakelog.storage.store import Store

VERBS = ("wake", "sleep", "start", "stop", "pause", "unpause", "error", "compactify", "memory_index")

_AGENTS = "SELECT id, name, status FROM agents WHERE company = ? AND id {among}"


def _query_for(range: FeedRange) -> str:
    return "category:lifecycle" if range == "all" else f"category:lifecycle since:{range}"


async def feed(
    store: Store, caller: Caller, text: str, range: FeedRange, *, limit: int, cursor: str | None = None
) -> Page[FeedItem]:
    caller.require("log")
    hits = await _page(store, caller, text, range, limit, cursor)
    return Page(await store.read(caller.company, _as_items, hits.items), hits.next)


async def whole_feed(store: Store, caller: Caller, text: str, range: FeedRange) -> AsyncGenerator[bytes]:
    """One JSON array, a page at a time. A download that breaks off lacks its closing bracket."""
    caller.require("log", "export")
    cursor, lead, audited = None, b"[\n", False
    while True:
        hits = await _page(store, caller, text, range, limits.PAGE_MOST, cursor)
        if not audited and (audited := any(hit.audit for hit in hits.items)):
            await store.write(caller.company, record_export, caller, "json", _query_for(range))
        if items := await store.read(caller.company, _as_items, hits.items):
            yield lead + b",\n".join(map(encode, items))
            lead = b",\n"
        if (cursor := hits.next) is None:
            break
    yield b"[]\n" if lead == b"[\n" else b"\n]\n"


async def _page(
    store: Store, caller: Caller, text: str, range: FeedRange, limit: int, cursor: str | None
) -> Page[Hit]:
    q = _query_for(range)
    wanted: Node = EVERYTHING
    if text := text.strip():
        wanted = await store.read(caller.company, _matching, caller, text, q, limit, cursor)
    return await search(store, caller, q, limit=limit, cursor=cursor, also=wanted)


def _as_items(reader: Reader, hits: list[Hit]) -> list[FeedItem]:
    """An event that names no agent has no place in the feed."""
    events = [hit.event for hit in hits]
    rows = reader.sql_among(_AGENTS, [reader.company], {event.agent for event in events} - {None})
    known = {id: (name, status) for id, name, status in rows}
    return [
        FeedItem(
            event.id,
            event.agent,
            event.verb,
            event.trigger,
            event.payload or {},
            event.conversation,
            event.wake_cycle,
            event.time,
            *known.get(event.agent, (event.agent, "stopped")),
        )
        for event in events
        if event.agent is not None
    ]


def _matching(reader: Reader, caller: Caller, text: str, q: str, limit: int, cursor: str | None) -> Node:
    """Finds this page's events whose agent's name, verb or trigger holds `text`."""
    named = select(agents.c.id, named_like(text)).where(agents.c.company == reader.company, seen_by(caller))
    rows: Sequence[Any] = reader.all(named)
    ids = {id for id, is_named in rows if is_named}
    if ids and len(ids) == len(rows):
        return EVERYTHING
    if len(ids) > 2 * limit:
        # One letter can name hundreds of agents, and each costs the index a look-up. Few are on this page.
        reach = min(2 * (limit + 1) * len(rows) // len(ids), limits.PAGE_MOST)
        sample = page_of_events(reader, caller, q, None, reach, cursor, EVERYTHING)
        theirs = [agent for hit in sample.items if (agent := hit.event.agent) in ids]
        if len(theirs) > limit or sample.next is None:
            ids = set(theirs[: limit + 1])
    # Badges show `user_message` as two words. A verb or a trigger of a sender's own is found whole.
    word = fold(text).replace(" ", "_")
    verbs = {word, *(verb for verb in VERBS if word in verb)}
    triggers = {fold(text), *(trigger for trigger in get_args(Trigger) if word in trigger)}
    types = (Field("type", f"lifecycle.{verb}") for verb in verbs)
    return any_of([*types, *(Field("trigger", trigger) for trigger in triggers), *map(OfAgent, ids)])
