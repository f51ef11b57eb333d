"""Finds events, newest first."""

from collections.abc import Sequence
from itertools import starmap
from typing import NamedTuple

from wakelog.access import Caller
from wakelog.log import ids, rows
from wakelog.log.scope import scoped, visible_to
from wakelog.log.views import Views
from wakelog.model import limits
from wakelog.model.events import Event
from wakelog.model.pages import Page
from wakelog.model.problems import BadInput, NotFound
from wakelog.model.times import from_millis, to_millis
from wakelog.query.matcher import matches
from wakelog.query.periods import END_OF_TIME
from wakelog.query.tree import EVERYTHING, Node, all_of
from wakelog.storage import index
from wakelog.storage.archive import reading as archive
from wakelog.storage.paging import BAD_CURSOR, decode_cursor, encode_cursor
from wakelog.storage.reader import Reader
from wakelog.storage.segments import Place
from wakelog.storage.store import Store


class Hit(NamedTuple):
    """An event as stored, which the API sends on without reading it."""

    place: Place
    json: bytes
    audit: bool

    @property
    def event(self) -> Event:
        return rows.decode_event(self.json)


async def search(
    store: Store,
    caller: Caller,
    q: str = "",
    *,
    tz: str | None = None,
    limit: int = limits.PAGE_DEFAULT,
    cursor: str | None = None,
    also: Node = EVERYTHING,
) -> Page[Hit]:
    """`also` is a further condition, from the page or route that asks."""
    caller.require("log")
    page = await store.read(caller.company, page_of_events, caller, q, tz, limit, cursor, also)
    if any(hit.audit for hit in page.items):
        await store.part(Views).record(caller, "search", q)
    return page


async def get(store: Store, caller: Caller, id: str) -> Hit:
    caller.require("log")
    hit = await store.read(caller.company, by_id, id)
    if hit is None or not matches(visible_to(caller), hit.event):
        raise NotFound(f"There is no event {id!r}.")
    if hit.audit:
        await store.part(Views).record(caller, "event", f"id:{id}")
    return hit


def page_of_events(
    reader: Reader, caller: Caller, q: str, tz: str | None, limit: int, cursor: str | None, also: Node
) -> Page[Hit]:
    # The cursor keeps the first page's `now`, so that `since:1h` does not slide between pages.
    before, now = _place_and_moment(cursor) if cursor else (None, to_millis(reader.now))
    hits = newest(reader, all_of([scoped(reader, caller, q, tz, from_millis(now)), also]), limit + 1, before)
    more = len(hits) > limit
    return Page(hits[:limit], encode_cursor((*hits[limit - 1].place, now)) if more else None)


def newest(reader: Reader, query: Node, limit: int, before: Place | None = None) -> list[Hit]:
    """Checks no permission and records no view."""
    hits = newest_hot(reader, query, limit, before)
    # Behind a full page, only a file with newer events than its last is opened.
    archived = archive.newest(reader, query, limit, before, hits[-1].place if len(hits) == limit else None)
    return sorted([*hits, *starmap(Hit, archived)], reverse=True)[:limit] if archived else hits


def newest_hot(reader: Reader, query: Node, limit: int, before: Place | None = None) -> list[Hit]:
    places = {place.seq: place for place in index.newest(reader, query, limit, before)}
    return sorted(
        [Hit(places[seq], json, audit) for seq, _, json, audit in rows.hot(reader, places)], reverse=True
    )


def by_id(reader: Reader, id: str) -> Hit | None:
    seq = ids.seqs_of(reader, [id]).get(id)
    return None if seq is None else by_seqs(reader, [seq]).get(seq)


def by_seqs(reader: Reader, seqs: Sequence[int], *, audit_only: bool = False) -> dict[int, Hit]:
    """Hot or archived, and absent if purged. `audit_only` promises that they are all audit entries."""
    hits = {seq: Hit(Place(time, seq), json, audit) for seq, time, json, audit in rows.hot(reader, seqs)}
    archived = archive.by_seqs(reader, [seq for seq in seqs if seq not in hits], audit_only=audit_only)
    return hits | {found[0].seq: Hit(*found) for found in archived}


def _place_and_moment(cursor: str) -> tuple[Place, int]:
    time, seq, now = decode_cursor(cursor, tuple[int, int, int])
    if not (0 <= time < END_OF_TIME and 0 <= now < END_OF_TIME and 0 <= seq < 1 << 62):
        raise BadInput(BAD_CURSOR)
    return Place(time, seq), now
