"""A company's Merkle tree as it is stored: every leaf, and the full subtrees of every sixth level."""

import os
from collections.abc import Iterator
from functools import partial

from wakelog.audit import merkle
from wakelog.audit.leaves import SALT_BYTES, sealed
from wakelog.audit.merkle import EMPTY_ROOT, leaf_hash, left_width, node_hash, root_of
from wakelog.model.events import Event, encode
from wakelog.model.problems import Unavailable
from wakelog.storage.reader import Reader
from wakelog.storage.transaction import Transaction

_STEP = 6
_WIDTH = 1 << _STEP

_LEAVES = "SELECT hash FROM audit_leaves WHERE company = ? AND leaf >= ? AND leaf < ? ORDER BY leaf"
_NODES = (
    "SELECT hash FROM audit_nodes WHERE company = ? AND node >= ? AND node < ? AND level = ? ORDER BY node"
)


class Damaged(Unavailable):
    def __init__(self, what: str) -> None:
        super().__init__(f"The audit trail is damaged: {what}. Restore it from a backup.", retry_after=60)


def grow(tx: Transaction, events: list[Event]) -> None:
    """The first reaction, so that leaves are stored in order even if a later one appends."""
    entries = [(event.audit, event) for event in events if event.audit is not None]
    if not entries:
        return
    salts = os.urandom(SALT_BYTES * len(entries))
    rows = []
    for number, (leaf, event) in enumerate(entries):
        salt = salts[number * SALT_BYTES : (number + 1) * SALT_BYTES]
        rows.append((tx.company, leaf, event.seq, leaf_hash(salt + sealed(encode(event))), salt))
    tx.load("audit_leaves", ("company", "leaf", "seq", "hash", "salt"), rows)
    _store_full_subtrees(tx, 0, entries[0][0], entries[-1][0] + 1)


def size(reader: Reader) -> int:
    leaves: int = reader.sql("SELECT audit_size FROM companies WHERE company = ?", [reader.company])[0][0]
    return leaves


def subtree(reader: Reader, start: int, end: int) -> bytes:
    """The root over these leaves, which are a subtree of this tree or of an earlier one."""
    width = end - start
    if width == 0:
        return EMPTY_ROOT
    level = (width.bit_length() - 1) // _STEP * _STEP
    if width % (1 << level) == 0:
        hashes = _stored(reader, level, start >> level, end >> level)
        if len(hashes) != width >> level:
            raise Damaged(f"the tree lacks hashes of entries {start:,} to {end - 1:,}")
        return root_of(hashes)
    middle = start + left_width(width)
    return node_hash(subtree(reader, start, middle), subtree(reader, middle, end))


def consistency_proof(reader: Reader, old_size: int, size: int) -> list[bytes]:
    return merkle.consistency_proof(partial(subtree, reader), old_size, size)


def wrong_subtrees(reader: Reader) -> Iterator[range]:
    """The leaves under each stored root that is missing, or is not the root of those below it."""
    leaves = size(reader)
    for level in range(_STEP, leaves.bit_length(), _STEP):
        for node in range(leaves >> level):
            below = _stored(reader, level - _STEP, node * _WIDTH, (node + 1) * _WIDTH)
            if len(below) != _WIDTH or _stored(reader, level, node, node + 1) != [root_of(below)]:
                yield range(node << level, node + 1 << level)


def _store_full_subtrees(tx: Transaction, level: int, had: int, has: int) -> None:
    first, end = had // _WIDTH, has // _WIDTH
    if first == end:
        return
    # Damage below is not looked for here: it must not stop the log, and it shows in the next proof.
    below = _stored(tx, level, first * _WIDTH, end * _WIDTH)
    roots = (root_of(below[start : start + _WIDTH]) for start in range(0, len(below), _WIDTH))
    rows = [(tx.company, level + _STEP, node, root) for node, root in enumerate(roots, first)]
    tx.load("audit_nodes", ("company", "level", "node", "hash"), rows)
    _store_full_subtrees(tx, level + _STEP, first, end)


def _stored(reader: Reader, level: int, start: int, end: int) -> list[bytes]:
    span = (reader.company, start, end)
    return [row[0] for row in (reader.sql(_NODES, (*span, level)) if level else reader.sql(_LEAVES, span))]
