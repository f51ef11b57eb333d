"""The two files that an auditor takes away: a bundle of the whole trail, and one entry's receipt."""

import re
from base64 import b64decode
from typing import Annotated, NamedTuple, Self

from msgspec import Meta, Raw, Struct

from wakelog.audit.checkpoints import HASH, NUMBER, base64
from wakelog.audit.faults import Fault
from wakelog.audit.leaves import SALT_BYTES

RECEIPT_HEADING = "c2sp.org/tlog-proof@v1\n"

_BASE64 = "(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"
_RECEIPT = re.compile(
    rf"{re.escape(RECEIPT_HEADING)}extra ({_BASE64})\nindex ({NUMBER})\n((?:{HASH}\n)*)\n(.+)", re.DOTALL
)


class Line(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """Of a bundle: an entry; a removed one's `index` and `leaf`; or, last, the `checkpoint`."""

    index: int | None = None
    leaf: Annotated[bytes, Meta(min_length=32, max_length=32)] = b""
    salt: Annotated[bytes, Meta(min_length=SALT_BYTES, max_length=SALT_BYTES)] = b""
    entry: Raw = Raw()
    checkpoint: str | None = None


class Receipt(NamedTuple):
    """C2SP's `tlog-proof`, whose extra data is all that the leaf is a hash of."""

    salted_entry: bytes
    leaf: int
    proof: list[bytes]
    checkpoint: str

    @classmethod
    def read(cls, text: str) -> Self:
        if not (parts := _RECEIPT.fullmatch(text)):
            raise Fault("malformed", "The receipt is incomplete, or not laid out as Wakelog writes one.")
        return cls(b64decode(parts[1]), int(parts[2]), list(map(b64decode, parts[3].split())), parts[4])

    @property
    def text(self) -> str:
        proof = "".join(f"{base64(hash)}\n" for hash in self.proof)
        head = f"{RECEIPT_HEADING}extra {base64(self.salted_entry)}\nindex {self.leaf}\n"
        return f"{head}{proof}\n{self.checkpoint}"
