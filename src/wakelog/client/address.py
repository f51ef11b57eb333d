"""Which server to call, and with which key."""

import os
from dataclasses import dataclass, field
from urllib.parse import quote, urlsplit

from wakelog.model.problems import BadInput, Unauthenticated

DEFAULT_URL = "http://127.0.0.1:8470"
API = "/api/v1"


@dataclass(frozen=True)
class Address:
    url: str
    key: str = field(repr=False)

    @classmethod
    def find(cls, url: str | None, key: str | None) -> "Address":
        """From the arguments, else from `WAKELOG_URL` and `WAKELOG_KEY`."""
        return cls(
            _checked_url((url or os.environ.get("WAKELOG_URL") or DEFAULT_URL).strip()),
            _checked_key((key or os.environ.get("WAKELOG_KEY") or "").strip()),
        )


def segment(id: str) -> str:
    """An id as one part of a path, whatever slashes and dots it holds."""
    return quote(id, safe="").replace(".", "%2E")


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or "@" in parts.netloc or parts.query or parts.fragment:
        raise BadInput(f"The server's address (WAKELOG_URL) must look like {DEFAULT_URL}.")
    return url.rstrip("/").removesuffix(API)


def _checked_key(key: str) -> str:
    if not key:
        raise Unauthenticated("No key was given. Set WAKELOG_KEY to a key made in the Wakelog dashboard.")
    if not (key.isascii() and key.isprintable()) or any(mark in key for mark in " \"'"):
        raise Unauthenticated(
            "The key (WAKELOG_KEY) holds a space, a quote or an odd character. Copy it again."
        )
    return key
