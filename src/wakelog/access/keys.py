"""Keys of members, agents and services. A key is shown once and stored hashed."""

from datetime import timedelta
from typing import Any

from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Row, true

from wakelog.access.agents import visible_agent
from wakelog.access.caller import Caller
from wakelog.access.members import present
from wakelog.access.secrets import hashed, new_secret
from wakelog.model.events import Actor
from wakelog.model.ids import new_id
from wakelog.model.pages import Page
from wakelog.model.problems import BadInput, Conflict, Forbidden, NotFound
from wakelog.model.redaction import redact_text
from wakelog.model.team import IssuedKey, Key, Kind, NewKey
from wakelog.model.times import timestamp
from wakelog.storage.paging import page_of
from wakelog.storage.reader import Reader, check_label
from wakelog.storage.schema.access import keys
from wakelog.storage.transaction import Transaction

LAST_USE_PRECISION = timedelta(minutes=1)

_SHOWN_CHARACTERS = 6


def create(tx: Transaction, caller: Caller, new: NewKey) -> IssuedKey:
    caller.require_member()
    name = redact_text(new.name)
    if new.agent is not None and new.service:
        raise BadInput("A key is for an agent or for a service, and not both.")
    if new.agent is not None:
        caller.require("manage")
        if visible_agent(tx, caller, new.agent).retired:
            raise Conflict(f"The agent {new.agent!r} has retired.")
        id, key = issue(tx, caller.actor, "agent", new.agent, name)
    elif new.service:
        caller.require("manage")
        if caller.agents is not None:
            raise Forbidden("A service key reports for every agent, and you have access to only some.")
        id, key = issue(tx, caller.actor, "service", name, name)
    else:
        id, key = issue(tx, caller.actor, "member", caller.id, name)
    return IssuedKey(**asdict(_described(_visible_key(tx, caller, id))), key=key)


def list_keys(reader: Reader, caller: Caller, agent: str | None, limit: int, cursor: str | None) -> Page[Key]:
    """Newest first, revoked ones included."""
    caller.require_member()
    rows = reader.select(keys, _visible_to(caller))
    if agent is not None:
        rows = rows.where(keys.c.kind == "agent", keys.c.holder == agent)
    return page_of(reader, rows, [keys.c.id], _described, limit=limit, cursor=cursor, descending=True)


def revoke(tx: Transaction, caller: Caller, id: str) -> None:
    caller.require_member()
    key = _visible_key(tx, caller, id)
    if key.kind == "member" and not key.revoked and present(tx, key.holder).role == "owner":
        caller.require_owner("revoke an owner's key")
    revoke_where(tx, caller.actor, keys.c.id == id)


def revoke_where(tx: Transaction, by: Actor, *conditions: ColumnElement[bool]) -> None:
    live = *conditions, keys.c.revoked.is_(None)
    for key in tx.all(tx.select(keys, *live)):
        about = {
            "key": key.id,
            "name": key.name,
            "kind": key.kind,
            "holder": key.holder,
            "prefix": key.prefix,
        }
        tx.record("admin.key_revoked", by, agent=key.holder if key.kind == "agent" else None, payload=about)
    tx.update(keys, *live, revoked=tx.now)
    tx.signal("access")


def issue(tx: Transaction, by: Actor, kind: Kind, holder: str, name: str) -> tuple[str, str]:
    """The key's id, and the key. The caller has checked that `by` may have it."""
    id, key = new_id(), new_secret(kind)
    prefix = key[: key.rindex("_") + 1 + _SHOWN_CHARACTERS]
    row = {"name": check_label(name, "name"), "kind": kind, "holder": holder, "prefix": prefix}
    tx.insert(keys, id=id, hash=hashed(key), creator=by.id, created=tx.now, **row)
    agent = holder if kind == "agent" else None
    tx.record("admin.key_created", by, agent=agent, payload={"key": id, **row})
    tx.signal("keys", agent or "")
    return id, key


def note_use(tx: Transaction, ids: list[str]) -> None:
    tx.update(keys, keys.c.id.in_(ids), last_used=tx.now)


def _visible_to(caller: Caller) -> ColumnElement[bool]:
    of_members = keys.c.kind == "member"
    if not caller.can("manage"):
        return of_members & (keys.c.holder == caller.id)
    if caller.agents is None:
        return true()
    return of_members | (keys.c.kind == "agent") & keys.c.holder.in_(caller.agents)


def _visible_key(reader: Reader, caller: Caller, id: str) -> Row[Any]:
    if (key := reader.first(reader.select(keys, keys.c.id == id, _visible_to(caller)))) is None:
        raise NotFound(f"There is no key {id!r}.")
    return key


def _described(row: Row[Any]) -> Key:
    used, revoked = (moment and timestamp(moment) for moment in (row.last_used, row.revoked))
    return Key(
        row.id, row.name, row.kind, row.holder, row.prefix, row.creator, timestamp(row.created), used, revoked
    )
