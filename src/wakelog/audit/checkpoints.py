"""C2SP's signed notes and checkpoints, with Ed25519. It touches no storage."""

import re
from base64 import b64decode, b64encode
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple, Self

from wakelog.audit.faults import Fault
from wakelog.model.problems import BadInput

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

HASH = "[A-Za-z0-9+/]{43}="
NUMBER = "0|[1-9][0-9]{0,17}"

_ED25519 = b"\x01"
_KEY = re.compile(r"([^\s+]+)\+[0-9a-f]{8}\+([A-Za-z0-9+/]{44})")
_NOTE = re.compile(rf"(([^\n]+)\n({NUMBER})\n({HASH})\n)\n((?:— [^\n]+\n)+)")
_SIGNATURE = re.compile(r"— (\S+) ([A-Za-z0-9+/]{91}=)\n")


def base64(data: bytes) -> str:
    return b64encode(data).decode()


class Checkpoint(NamedTuple):
    origin: str
    size: int
    root: bytes

    @property
    def text(self) -> str:
        return f"{self.origin}\n{self.size}\n{base64(self.root)}\n"

    def signed(self, name: str, key: "Ed25519PrivateKey") -> str:
        key_id = VerifierKey(name, key.public_key().public_bytes_raw()).id
        return f"{self.text}\n— {name} {base64(key_id + key.sign(self.text.encode()))}\n"


class VerifierKey(NamedTuple):
    name: str
    public: bytes

    @classmethod
    def read(cls, text: str) -> Self:
        parts = _KEY.fullmatch(text.strip())
        if not parts or (key := cls(parts[1], b64decode(parts[2])[1:])).text != parts[0]:
            raise BadInput("That is not a verifier key. Copy all of it from the Audit trail page.")
        return key

    @property
    def id(self) -> bytes:
        return sha256(self.name.encode() + b"\n" + _ED25519 + self.public).digest()[:4]

    @property
    def text(self) -> str:
        return f"{self.name}+{self.id.hex()}+{base64(_ED25519 + self.public)}"

    def open(self, note: str, what: str = "The checkpoint") -> Checkpoint:
        """The checkpoint in a note that this key signed. It may bear others' signatures too."""
        from cryptography.exceptions import InvalidSignature
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

        if not (parts := _NOTE.fullmatch(note.rstrip("\n") + "\n")):
            raise Fault("malformed", f"{what} is not a signed checkpoint.")
        text, origin, size, root, lines = parts.groups()
        signatures = (b64decode(found) for name, found in _SIGNATURE.findall(lines) if name == self.name)
        signature = next((one[4:] for one in signatures if one[:4] == self.id), None)
        # One server signs for all of its companies, so the origin must be this key's own.
        if signature is None or not f"{origin}/".startswith(f"{self.name}/"):
            raise Fault("signature", f"{what} is not signed with this key.")
        try:
            Ed25519PublicKey.from_public_bytes(self.public).verify(signature, text.encode())
        except InvalidSignature:
            raise Fault("signature", f"{what} does not match its signature.") from None
        return Checkpoint(origin, int(size), b64decode(root))
