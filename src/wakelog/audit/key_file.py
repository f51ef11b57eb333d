"""The signing key's file. `cryptography` takes 6 MB, so it is loaded on first use."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from wakelog.audit.files import save
from wakelog.model.problems import Unavailable
from wakelog.storage.settings import Settings

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey


def key_path(settings: Settings) -> Path:
    return settings.signing_key or settings.data / "signing-key.pem"


def read_key(path: Path) -> "Ed25519PrivateKey":
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    with suppress(ValueError, TypeError, UnsupportedAlgorithm):
        key = serialization.load_pem_private_key(path.read_bytes(), password=None)
        if isinstance(key, Ed25519PrivateKey):
            return key
    raise Unavailable("The signing key's file does not hold an Ed25519 key, as PEM with no password.")


def read_or_create_key(path: Path) -> "Ed25519PrivateKey":
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    if not path.exists():
        pem = Ed25519PrivateKey.generate().private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        # Of two nodes that both try, the first wins.
        with suppress(FileExistsError):
            save(path, pem, replacing=False)
    return read_key(path)
