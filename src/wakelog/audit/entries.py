"""Reads the trail, and writes people's own entries and amendments."""

from typing import Any

from wakelog.access import Caller
from wakelog.access.agents import visible_agent
from wakelog.log import search
from wakelog.log.scope import scoped, visible_to
from wakelog.model import limits
from wakelog.model.audit import Amendment, NewEntry
from wakelog.model.events import Event, Subject
from wakelog.model.pages import Page
from wakelog.model.problems import BadInput, Conflict, Forbidden, NotFound
from wakelog.model.redaction import redact_text
from wakelog.query.matcher import matches
from wakelog.query.tree import IS_AUDIT, Field, all_of, any_of
from wakelog.query.words import fold
from wakelog.storage.reader import Reader, check_label
from wakelog.storage.store import Store
from wakelog.storage.transaction import Transaction

AMENDED = "audit.amended"


async def search_entries(
    store: Store,
    caller: Caller,
    q: str = "",
    *,
    tz: str | None = None,
    limit: int = limits.PAGE_DEFAULT,
    cursor: str | None = None,
) -> Page[search.Hit]:
    """Nothing is shown unless the view is on record."""
    caller.require_member("audit")
    await store.write(caller.company, _record_view, caller, q, tz)
    return await store.read(caller.company, search.page_of_events, caller, q, tz, limit, cursor, IS_AUDIT)


def visible_entry(reader: Reader, caller: Caller, id: str) -> search.Hit:
    caller.require_member("audit")
    hit = search.by_id(reader, id)
    if hit is None or not hit.audit or not matches(visible_to(caller), hit.event):
        raise NotFound(f"There is no audit entry {id!r}.")
    return hit


def amendments_of(reader: Reader, caller: Caller, ids: list[str], limit: int) -> list[Event]:
    """The newest amendments of these entries."""
    subjects = any_of(Field("subject", fold(id)) for id in ids)
    query = all_of([Field("type", AMENDED), subjects, visible_to(caller)])
    return [hit.event for hit in search.newest(reader, query, limit)]


def create(tx: Transaction, caller: Caller, entry: NewEntry) -> Event:
    _require_writer(caller)
    if entry.agent is not None:
        visible_agent(tx, caller, entry.agent)
    elif caller.agents is not None:
        raise BadInput("agent is required, because you see only the entries about your agents.")
    return _write(tx, caller, "audit.created", entry, agent=entry.agent)


def amend(tx: Transaction, caller: Caller, id: str, amendment: Amendment) -> Event:
    _require_writer(caller)
    agent = visible_entry(tx, caller, id).event.agent
    return _write(
        tx, caller, AMENDED, amendment, agent=agent, subject=Subject("entry", id), payload={"amends": id}
    )


def _record_view(tx: Transaction, caller: Caller, q: str, tz: str | None) -> None:
    # A query that is refused shows nothing, so it is no view.
    scoped(tx, caller, q, tz)
    tx.record("audit.viewed", caller.actor, payload={"via": "trail", "query": q})


def _require_writer(caller: Caller) -> None:
    caller.require_member("audit")
    if caller.role == "auditor":
        raise Forbidden("An auditor changes nothing, and so cannot write an entry.")


def _write(tx: Transaction, caller: Caller, type: str, text: Amendment, **fields: Any) -> Event:
    if not text.note.strip():
        raise BadInput("note is empty.")
    if text.id is not None and (hit := search.by_id(tx, check_label(text.id, "id"))):
        content = {"type": type, "actor": caller.actor, "note": redact_text(text.note), **fields}
        if all(getattr(hit.event, name) == value for name, value in content.items()):
            return hit.event
    else:
        tx.record(type, caller.actor, id=text.id, note=text.note, **fields)
        # Nothing is stored under the id of an event that was purged.
        if stored := tx.flush():
            return stored[0]
    raise Conflict(f"The id {text.id!r} belongs to an event with other content.")
