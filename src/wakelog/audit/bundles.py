"""Writes the whole trail in the form that `verify` reads."""

from collections.abc import AsyncGenerator, AsyncIterator

import msgspec

from wakelog.access import Caller
from wakelog.audit.evidence import Line
from wakelog.audit.leaves import sealed
from wakelog.audit.signer import Signer
from wakelog.exports.allowance import Export, delivered
from wakelog.log import search
from wakelog.model.problems import Forbidden
from wakelog.storage.reader import Reader
from wakelog.storage.store import Store

PAGE = 500

_LEAVES = """
    SELECT leaf, seq, hash, salt FROM audit_leaves
    WHERE company = ? AND leaf >= ? AND leaf < ? ORDER BY leaf
"""

_encode_lines = msgspec.json.Encoder().encode_lines


async def bundle(store: Store, caller: Caller) -> AsyncGenerator[bytes]:
    caller.require_member("audit", "export")
    if caller.agents is not None:
        raise Forbidden("The bundle holds the whole trail, but you see only some of the agents.")
    # If nothing can be signed, no export goes on record.
    await store.part(Signer).checkpoint(caller.company)
    return await delivered(store, caller, Export("bundle", "", audited=True), _chunks(store, caller.company))


async def _chunks(store: Store, company: int) -> AsyncIterator[bytes]:
    done, met_removed = 0, True
    # An entry that is removed meanwhile is accounted for after the checkpoint, so a later one is needed.
    while met_removed:
        checkpoint, note = await store.part(Signer).checkpoint(company)
        met_removed = False
        for start in range(done, checkpoint.size, PAGE):
            page = await store.read(company, lines, start, min(start + PAGE, checkpoint.size))
            met_removed |= not all(line.salt for line in page)
            yield _encode_lines(page)
        done = checkpoint.size
    yield _encode_lines([Line(checkpoint=note)])


def lines(reader: Reader, start: int, end: int) -> list[Line]:
    """As they are stored. If one was changed or deleted there, it is for `verify` to say so."""
    leaves = reader.sql(_LEAVES, (reader.company, start, end))
    hits = search.by_seqs(reader, [seq for _, seq, _, salt in leaves if salt], audit_only=True)
    return [
        Line(index, hash, salt, msgspec.Raw(sealed(hits[seq].json))) if seq in hits else Line(index, hash)
        for index, seq, hash, salt in leaves
    ]
