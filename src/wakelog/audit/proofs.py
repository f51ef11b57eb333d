"""Proofs about the tree as it is now, each with the signed checkpoint that it leads to."""

from functools import partial

from wakelog.access import Caller
from wakelog.audit import merkle, tree
from wakelog.audit.entries import visible_entry
from wakelog.audit.evidence import Receipt
from wakelog.audit.leaves import sealed
from wakelog.audit.signer import Signer
from wakelog.exports.allowance import record_export
from wakelog.model.audit import ConsistencyProof, InclusionProof
from wakelog.model.problems import Conflict
from wakelog.query.grammar import quote
from wakelog.storage.reader import Reader
from wakelog.storage.schema.audit import audit_leaves
from wakelog.storage.store import Store


async def consistency(store: Store, caller: Caller, old_size: int) -> ConsistencyProof:
    """If the tree is smaller than `old_size` there is no proof, and the checkpoint shows why."""
    caller.require_member("audit")
    checkpoint, note = await store.part(Signer).checkpoint(caller.company)
    proof = await store.read(caller.company, tree.consistency_proof, old_size, checkpoint.size)
    return ConsistencyProof(old_size, proof, note)


async def inclusion(store: Store, caller: Caller, id: str) -> InclusionProof:
    index, hash, _ = await store.read(caller.company, _leaf_of, caller, id)
    checkpoint, note = await store.part(Signer).checkpoint(caller.company)
    proof = await store.read(caller.company, _inclusion_proof, index, checkpoint.size)
    return InclusionProof(index, hash, proof, note)


async def receipt(store: Store, caller: Caller, id: str) -> Receipt:
    caller.require_member("audit", "export")
    index, hash, salted = await store.read(caller.company, _leaf_of, caller, id)
    if salted is None:
        raise Conflict("This entry was erased, so its content cannot be proved any more.")
    if merkle.leaf_hash(salted) != hash:
        raise tree.Damaged(f"entry {index:,} does not match its leaf")
    found = await inclusion(store, caller, id)
    await store.write(caller.company, record_export, caller, "receipt", f"id:{quote(id)}")
    return Receipt(salted, index, found.proof, found.checkpoint)


def _leaf_of(reader: Reader, caller: Caller, id: str) -> tuple[int, bytes, bytes | None]:
    """Its index, its hash, and what that is a hash of."""
    hit = visible_entry(reader, caller, id)
    row = reader.first(reader.select(audit_leaves, audit_leaves.c.leaf == hit.event.audit))
    if row is None:
        raise tree.Damaged(f"entry {hit.event.audit} has no leaf")
    return row.leaf, row.hash, row.salt and row.salt + sealed(hit.json)


def _inclusion_proof(reader: Reader, leaf: int, size: int) -> list[bytes]:
    return merkle.inclusion_proof(partial(tree.subtree, reader), leaf, size)
