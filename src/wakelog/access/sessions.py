"""Signing in and out of a browser."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import Row, select

from wakelog.access import passwords, throttle, tokens
from wakelog.access.members import plain_email
from wakelog.access.secrets import hashed
from wakelog.model.problems import NotFound, Unauthenticated
from wakelog.storage.reader import INSTALL, Reader
from wakelog.storage.schema import access
from wakelog.storage.schema.access import members
from wakelog.storage.store import Store
from wakelog.storage.transaction import Transaction

TRIES_FOR_AN_EMAIL = 10
TRIES_FROM_AN_ADDRESS = 100
TRIES_RESET = timedelta(minutes=5)


async def sign_in(store: Store, email: str, password: str, address: str) -> str:
    """The token of a new session. Where companies share an email, the password picks one."""
    email = plain_email(email)
    # Counted before the check, so that guesses sent at once cannot outrun the limit.
    await store.write(INSTALL, _count_try, email, address)
    candidates = [member for member in await store.read(INSTALL, with_email, email) if member.password_hash]
    for member in candidates:
        if await passwords.is_right(password, member.password_hash):
            await store.write(INSTALL, throttle.forgive, ("sign-in", email))
            return await store.write(member.company, tokens.issue, "session", member.id)
    if not candidates:
        await passwords.is_right(password, None)
    raise Unauthenticated("The email or the password is wrong.")


def sign_out(tx: Transaction, token: str) -> None:
    tx.delete(access.tokens, access.tokens.c.hash == hashed(token))
    tx.signal("access")


def with_email(reader: Reader, email: str) -> Sequence[Row[Any]]:
    """In any company."""
    present = members.c.email == email, members.c.removed.is_(None)
    return reader.all(select(members).where(*present).order_by(members.c.company))


def issue_link(tx: Transaction, member: str) -> str:
    """The path of a link that signs the member in once."""
    if tx.find(members, member) is None:
        raise NotFound(f"There is no member {member!r}.")
    tx.record("admin.login_link_created", payload={"member": member})
    return f"/sign-in/link?token={tokens.issue(tx, 'link', member)}"


async def follow_link(store: Store, token: str) -> str:
    """The token of a new session."""
    link = await store.read(INSTALL, tokens.require, "link", token)
    return await store.write(link.company, _trade_link, token)


def _trade_link(tx: Transaction, token: str) -> str:
    return tokens.issue(tx, "session", tokens.redeem(tx, "link", token).member)


def _count_try(tx: Transaction, email: str, address: str) -> None:
    refusal = "There have been too many tries to sign in."
    throttle.throttle(tx, ("sign-in", email), TRIES_RESET, refusal, TRIES_FOR_AN_EMAIL)
    throttle.throttle(tx, ("sign-in from", address), TRIES_RESET, refusal, TRIES_FROM_AN_ADDRESS)
