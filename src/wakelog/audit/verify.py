"""Checks a bundle or a receipt with nothing but the verifier key, and raises the first fault."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import IO, NamedTuple

import msgspec
from msgspec import Raw, Struct

from wakelog.audit.checkpoints import Checkpoint, VerifierKey
from wakelog.audit.evidence import Line, Receipt
from wakelog.audit.faults import Fault
from wakelog.audit.leaves import SALT_BYTES, accounts_for_removals, read_runs
from wakelog.audit.merkle import Frontier, leaf_hash, proves_inclusion

LONGEST_LINE = 4 * 1024 * 1024

_UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)


class _Entry(Struct, gc=False):
    audit: int
    type: str
    reporter: str
    imported: bool = False
    payload: Raw = Raw()


class _Removal(Struct):
    entries: str | None = None


_decode_line = msgspec.json.Decoder(Line).decode
_decode_entry = msgspec.json.Decoder(_Entry).decode


class Verified(NamedTuple):
    checkpoint: Checkpoint
    note: str
    removed: int


def verify_bundle(file: IO[bytes], key: VerifierKey, earlier: Checkpoint | None = None) -> Verified:
    trail = Trail(earlier.size if earlier else 0)
    lines = _lines(file)
    for number, line in lines:
        if line.checkpoint is not None:
            if next(lines, None):
                raise Fault("added entry", f"Line {number + 1:,} follows the checkpoint, which must be last.")
            return trail.conclude(key.open(line.checkpoint), line.checkpoint, earlier)
        if line.index != trail.size:
            raise _out_of_place(number, line, trail.size, (later for _, later in lines))
        trail.add(line, number)
    raise Fault("cut-off tail", f"The file ends after {trail.size:,} entries, with no checkpoint.")


def verify_receipt(text: str, key: VerifierKey) -> tuple[Checkpoint, bytes]:
    """The checkpoint, and the entry that it proves."""
    receipt = Receipt.read(text)
    checkpoint = key.open(receipt.checkpoint)
    hash = leaf_hash(receipt.salted_entry)
    if not proves_inclusion(receipt.proof, hash, receipt.leaf, checkpoint.size, checkpoint.root):
        raise Fault("edit", f"This is not entry {receipt.leaf:,} of the trail that was signed.")
    return checkpoint, receipt.salted_entry[SALT_BYTES:]


def check_growth(earlier: Checkpoint, now: Checkpoint, begins_alike: bool) -> None:
    if earlier.size <= now.size and begins_alike:
        return
    if earlier.origin != now.origin:
        raise Fault(
            "new origin",
            f"The trail was restored or started over as {now.origin}, "
            f"and no longer holds all {earlier.size:,} entries of the earlier checkpoint.",
        )
    if earlier.size > now.size:
        raise Fault(
            "cut-off tail",
            f"The trail has {now.size:,} entries, but the other checkpoint has {earlier.size:,}.",
        )
    raise Fault("fork", f"The first {earlier.size:,} entries are not those of the earlier checkpoint.")


class Trail(Frontier):
    def __init__(self, earlier_size: int) -> None:
        super().__init__()
        self._earlier_size, self._earlier_root = earlier_size, self.root
        self._absent = bytearray()
        self._removals: list[tuple[int, bytes]] = []

    def add(self, line: Line, number: int | None = None) -> None:
        """`number` is that of its line, if it comes from a file."""
        if line.entry or line.salt:
            self._check(number, line)
        self._absent.append(not line.entry)
        self.append(line.leaf)
        if self.size == self._earlier_size:
            self._earlier_root = self.root

    def conclude(self, checkpoint: Checkpoint, note: str, earlier: Checkpoint | None) -> Verified:
        if self.size != checkpoint.size:
            raise Fault(
                "cut-off tail" if self.size < checkpoint.size else "added entry",
                f"The file has {self.size:,} entries, but {checkpoint.size:,} were signed.",
            )
        if self.root != checkpoint.root:
            raise Fault("edit", "The entries are not those that were signed: one was changed, with its leaf.")
        removed = self._absent.count(True)
        self._account_for_absent()
        if earlier is not None:
            check_growth(earlier, checkpoint, self._earlier_root == earlier.root)
        return Verified(checkpoint, note, removed)

    def _check(self, number: int | None, line: Line) -> None:
        place = f"Entry {self.size:,}, on line {number:,}," if number else f"Entry {self.size:,}"
        if not line.salt or leaf_hash(line.salt + bytes(line.entry)) != line.leaf:
            raise Fault("edit", f"{place} was changed: it does not match its leaf.")
        try:
            entry = _decode_entry(line.entry)
        except _UNREADABLE:
            raise Fault("edit", f"{place} is not an event.") from None
        if entry.audit != self.size:
            raise Fault("reordering", f"{place} was written as entry {entry.audit:,}.")
        if accounts_for_removals(entry):
            self._removals.append((self.size, bytes(entry.payload)))

    def _account_for_absent(self) -> None:
        for index, payload in self._removals:
            # An account that cannot be read accounts for nothing.
            with suppress(ValueError, *_UNREADABLE):
                for run in read_runs(msgspec.json.decode(payload, type=_Removal).entries or ""):
                    earlier = range(index)[run.start : run.stop]
                    self._absent[earlier.start : earlier.stop] = bytes(len(earlier))
        if (first := self._absent.find(True)) >= 0:
            raise Fault(
                "missing entry", f"Entry {first:,} is gone, and no audit.purged entry accounts for it."
            )


def _lines(file: IO[bytes]) -> Iterator[tuple[int, Line]]:
    for number, text in enumerate(iter(partial(file.readline, LONGEST_LINE), b""), 1):
        try:
            line = _decode_line(text)
        except _UNREADABLE as error:
            if number > 1 and not text.endswith(b"\n") and len(text) < LONGEST_LINE:
                raise Fault("cut-off tail", f"The file ends in the middle of line {number:,}.") from None
            raise Fault("malformed", f"Line {number:,} is not a line of a bundle: {error}.") from None
        is_entry = line.index is not None and bool(line.leaf)
        if not (is_entry if line.checkpoint is None else line == Line(checkpoint=line.checkpoint)):
            raise Fault("malformed", f"Line {number:,} is neither an entry nor the checkpoint.")
        # A key that is given twice could show a reader one entry while another is checked.
        if is_entry and msgspec.json.encode(line) != text.rstrip():
            raise Fault("edit", f"Entry {line.index:,}, on line {number:,}, is not as the server wrote it.")
        yield number, line


def _out_of_place(number: int, line: Line, expected: int, rest: Iterable[Line]) -> Fault:
    found = f"Line {number:,} holds entry {line.index:,}"
    if (line.index or 0) < expected:
        return Fault("added entry", f"{found} again.")
    with suppress(Fault):
        if any(later.index == expected for later in rest):
            return Fault("reordering", f"{found}, ahead of entry {expected:,}.")
    return Fault("gap", f"Entry {expected:,} is not in the file. {found}.")
