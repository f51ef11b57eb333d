"""An origin names one history of a company's tree. No two checkpoints of one origin may disagree."""

import secrets
from typing import NamedTuple

from wakelog.audit import tree
from wakelog.model.events import Actor
from wakelog.storage.reader import Reader
from wakelog.storage.schema.audit import audit_origins
from wakelog.storage.schema.companies import companies
from wakelog.storage.transaction import Transaction


class Origin(NamedTuple):
    key_name: str
    name: str
    public_key: bytes | None
    """The company's key, which is the first that signed for it."""


def current(reader: Reader) -> Origin:
    key_name = f"wakelog/{reader.all(reader.select(companies))[0].id}"
    row = reader.first(reader.select(audit_origins))
    return Origin(key_name, row.origin, row.public_key) if row else Origin(key_name, key_name, None)


def adopt_key(tx: Transaction, public_key: bytes) -> None:
    if (origin := current(tx)).public_key is None:
        tx.put(audit_origins, origin=origin.name, public_key=public_key)


def start_new_origin(tx: Transaction, actor: Actor, reason: str, public_key: bytes | None = None) -> str:
    """For a trail that may have lost entries, as in a restore. The key stays, unless another is given."""
    old = current(tx)
    # Random, because one backup may be restored twice.
    name = f"{old.key_name}/{secrets.token_hex(6)}"
    tx.put(audit_origins, origin=name, public_key=public_key or old.public_key)
    payload = {"origin": name, "previous": old.name, "entries_kept": tree.size(tx)}
    new_key = public_key is not None and old.public_key not in (None, public_key)
    tx.record("admin.origin_started", actor, note=reason, payload=payload | {"new_key": new_key})
    return name
