"""Secrets that expire: browser sign-ins and one-time links."""

from datetime import timedelta
from typing import Any, Literal

from sqlalchemy import Row, select

from wakelog.access.secrets import hashed, new_secret
from wakelog.model.problems import Unauthenticated
from wakelog.storage.reader import Reader
from wakelog.storage.schema.access import tokens
from wakelog.storage.transaction import Transaction

Purpose = Literal["session", "setup", "invitation", "link"]

LIFETIMES: dict[Purpose, timedelta] = {
    "session": timedelta(days=30),
    "setup": timedelta(days=7),
    "invitation": timedelta(days=7),
    "link": timedelta(hours=1),
}
_SPENT = "This link has expired or has been used already."


def issue(tx: Transaction, purpose: Purpose, member: str | None, issuer: str | None = None) -> str:
    token, expires = new_secret(purpose), tx.now + LIFETIMES[purpose]
    tx.insert(tokens, hash=hashed(token), purpose=purpose, member=member, issuer=issuer, expires=expires)
    return token


def find(reader: Reader, purpose: Purpose, token: str) -> Row[Any] | None:
    """In any company."""
    alive = tokens.c.hash == hashed(token), tokens.c.purpose == purpose, tokens.c.expires > reader.now
    return reader.first(select(tokens).where(*alive))


def require(reader: Reader, purpose: Purpose, token: str) -> Row[Any]:
    if (row := find(reader, purpose, token)) is None:
        raise Unauthenticated(_SPENT)
    return row


def redeem(tx: Transaction, purpose: Purpose, token: str) -> Row[Any]:
    row = require(tx, purpose, token)
    if not tx.delete(tokens, tokens.c.hash == row.hash):
        raise Unauthenticated(_SPENT)
    return row
