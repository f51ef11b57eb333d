"""Which ids are stored, and with what content.

A sender's ids are often random, so each would dirty a page of its own in `event_ids`. On SQLite they wait in
`new_ids` instead, in `seq` order, and move over many at a time. The writer finds them there through a map.
"""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from wakelog.storage.reader import Reader
from wakelog.storage.transaction import Transaction

if TYPE_CHECKING:
    from wakelog.log.drafts import Draft

MOST_WAITING = 65_536

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}").fullmatch
_COLUMNS = ("company", "id", "seq", "sent_digest", "stored_digest")
_LISTED = ", ".join(_COLUMNS)
_DIGESTS = "SELECT id, sent_digest, stored_digest FROM {} WHERE company = ? AND {} {{among}}"


def id_key(id: str) -> bytes:
    """A UUID takes 17 bytes, behind one that UTF-8 never holds."""
    return bytes.fromhex("ff" + id.replace("-", "")) if _UUID(id) else id.encode()


def known_digests(tx: Transaction, keys: list[bytes]) -> dict[bytes, tuple[int | None, ...]]:
    if not keys:
        return {}
    waiting = _waiting(tx)
    rows = tx.sql_among(_DIGESTS.format("event_ids", "id"), [tx.company], sorted(keys))
    seqs = [waiting[key] for key in keys if key in waiting]
    rows += tx.sql_among(_DIGESTS.format("new_ids", "seq"), [tx.company], seqs)
    return {row[0]: row[1:] for row in rows}


def remember(tx: Transaction, drafts: list["Draft"]) -> None:
    in_order: list[tuple[int, bytes, int, int, int]] = []
    scattered = in_order.copy()
    for draft in drafts:
        row = tx.company, draft.key, draft.event.seq, draft.sent_digest or 0, draft.stored_digest
        is_uuid7 = len(draft.key) == 17 and draft.key[7] >> 4 == 7
        (in_order if tx.postgres or is_uuid7 or not draft.named else scattered).append(row)
    if in_order:
        tx.load("event_ids", _COLUMNS, sorted(in_order))
    if scattered:
        waiting = _waiting(tx)
        tx.load("new_ids", _COLUMNS, scattered)
        waiting.update({key: seq for _, key, seq, _, _ in scattered})
        if len(waiting) >= MOST_WAITING:
            _settle(tx)


def forget(tx: Transaction, ids: Iterable[str]) -> None:
    _settle(tx)
    tx.sql_among(
        "DELETE FROM event_ids WHERE company = ? AND id {among}", [tx.company], sorted(map(id_key, ids))
    )


def seqs_of(reader: Reader, ids: Iterable[str]) -> dict[str, int]:
    missing = {id_key(id): id for id in ids}
    found: dict[str, int] = {}
    for table in ("event_ids", "new_ids"):
        statement = f"SELECT id, seq FROM {table} WHERE company = ? AND id {{among}}"
        found |= {
            missing.pop(key): seq for key, seq in reader.sql_among(statement, [reader.company], missing)
        }
    return found


def _settle(tx: Transaction) -> None:
    tx.sql(
        f"INSERT INTO event_ids ({_LISTED}) SELECT {_LISTED} FROM new_ids WHERE company = ? ORDER BY id",
        [tx.company],
    )
    tx.sql("DELETE FROM new_ids WHERE company = ?", [tx.company])


def _waiting(tx: Transaction) -> dict[bytes, int]:
    """Where in `new_ids` to look. A rollback may leave entries that lead nowhere, which does no harm.

    It is read anew whenever the table's first row is another, as after a move or the rollback of one.
    """
    ((first,),) = tx.sql("SELECT min(seq) FROM new_ids WHERE company = ?", [tx.company])
    maps = tx.connection.info.setdefault("new_ids", {})
    if first is None or maps.get(tx.company, (None,))[0] != first:
        rows = tx.sql("SELECT id, seq FROM new_ids WHERE company = ?", [tx.company]) if first else []
        maps[tx.company] = first, dict(rows)
    waiting: dict[bytes, int] = maps[tx.company][1]
    return waiting
