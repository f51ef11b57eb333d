"""What the audit trail's routes take and give."""

from typing import Annotated

from msgspec import Meta, Struct

from wakelog.model.events import Id, Name

LONGEST_NOTE = 10_000

Note = Annotated[str, Meta(max_length=LONGEST_NOTE)]


class Amendment(Struct, forbid_unknown_fields=True):
    note: Note
    id: Id | None = None


class NewEntry(Amendment):
    agent: Name | None = None


class NewOrigin(Struct, forbid_unknown_fields=True):
    reason: Note


class Origin(Struct):
    origin: str


class VerifierKeyText(Struct):
    key: str


class InclusionProof(Struct):
    """The hashes that lead from an entry's `leaf` hash to the root of the `checkpoint`."""

    index: int
    leaf: bytes
    proof: list[bytes]
    checkpoint: str


class ConsistencyProof(Struct):
    """The hashes that show the tree of `old_size` entries to be the start of the `checkpoint`'s."""

    old_size: int
    proof: list[bytes]
    checkpoint: str
