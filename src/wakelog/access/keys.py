"""Keys of members, agents and services. A key is shown once and stored hashed."""

from datetime import timedelta

from wakelog.access.caller import Kind
from wakelog.access.secrets import hashed, new_secret
from wakelog.model.events import Actor
from wakelog.model.ids import new_id
from wakelog.storage.reader import check_label
from wakelog.storage.schema.access import keys
from wakelog.storage.transaction import Transaction

LAST_USE_PRECISION = timedelta(minutes=1)

_SHOWN_CHARACTERS = 6


def issue(tx: Transaction, by: Actor, kind: Kind, holder: str, name: str) -> tuple[str, str]:
    """The key's id, and the key. The caller has checked that `by` may have it."""
    id, key = new_id(), new_secret(kind)
    prefix = key[: key.rindex("_") + 1 + _SHOWN_CHARACTERS]
    row = {"name": check_label(name, "name"), "kind": kind, "holder": holder, "prefix": prefix}
    tx.insert(keys, id=id, hash=hashed(key), creator=by.id, created=tx.now, **row)
    agent = holder if kind == "agent" else None
    tx.record("admin.key_created", by, agent=agent, payload={"key": id, **row})
    tx.signal("team")
    return id, key


def note_use(tx: Transaction, id: str) -> None:
    tx.update(keys, keys.c.id == id, last_used=tx.now)
