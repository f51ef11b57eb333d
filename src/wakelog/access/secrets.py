"""Keys, sign-ins and links are long random strings, so one fast hash is enough to store them by."""

import hashlib
import secrets


def new_secret(kind: str) -> str:
    """The shape is one that redaction knows."""
    return f"wl_{kind}_{secrets.token_hex(20)}"


def hashed(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
