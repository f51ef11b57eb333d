"""Signing in and out of a browser."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import Row, select

from wakelog.access import passwords, throttle, tokens
from wakelog.access.caller import Caller
from wakelog.access.members import plain_email, present
from wakelog.access.secrets import hashed
from wakelog.model.events import Actor
from wakelog.model.problems import Conflict, Forbidden, NotFound, Unauthenticated
from wakelog.model.team import PasswordChange
from wakelog.storage.reader import INSTALL, Reader
from wakelog.storage.schema import access
from wakelog.storage.schema.access import members
from wakelog.storage.schema.companies import companies
from wakelog.storage.store import Store
from wakelog.storage.transaction import Transaction

TRIES_FOR_AN_EMAIL = 10
TRIES_FROM_AN_ADDRESS = 100
TRIES_RESET = timedelta(minutes=5)
RESET_WINDOW = timedelta(minutes=15)


async def sign_in(store: Store, email: str, password: str, address: str) -> str:
    """The token of a new session. Where companies share an email, the password picks one."""
    email = plain_email(email)
    # Counted before the check, so that guesses sent at once cannot outrun the limit.
    await store.write(INSTALL, _count_try, email, address)
    candidates = [member for member in await store.read(INSTALL, with_email, email) if member.password_hash]
    for member in candidates:
        if await passwords.is_right(password, member.password_hash):
            # Or signing in to one company would buy more guesses at another's password.
            if len(candidates) == 1:
                await store.write(INSTALL, throttle.forgive, ("sign-in", email))
            return await store.write(member.company, tokens.issue, "session", member.id)
    if not candidates:
        await passwords.is_right(password, None)
    raise Unauthenticated("The email or the password is wrong.")


async def sign_in_vouched(store: Store, email: str) -> str:
    """For an email that a provider has verified. It opens the oldest company that the person has joined."""
    if not (found := await store.read(INSTALL, with_email, plain_email(email))):
        raise Forbidden(f"{email} is not a member here. Ask to be invited.")
    member = min(found, key=lambda row: row.joined is None)
    return await store.write(member.company, _let_in, member.id)


def sign_out(tx: Transaction, token: str) -> None:
    tx.delete(access.tokens, access.tokens.c.hash == hashed(token))
    tx.signal("access")


async def change_password(store: Store, caller: Caller, change: PasswordChange, session: str) -> None:
    """Ends the member's other sign-ins."""
    caller.require_member()
    if (stored := await store.read(caller.company, password_to_confirm, caller)) is not None:
        await store.write(INSTALL, _count_try, caller.reporter + caller.company_id, caller.company_id)
        if not await passwords.is_right(change.current, stored):
            raise Forbidden("The current password is wrong.")
    password_hash = await passwords.hash_password(change.password)
    await store.write(caller.company, _set_password, caller, password_hash, session)


def password_to_confirm(reader: Reader, caller: Caller) -> str | None:
    """The hash of the password that a change must name. Whoever has just come by a link has lost theirs."""
    if caller.key is None and throttle.seconds_to_wait(reader, ("came by link", caller.id), RESET_WINDOW):
        return None
    stored: str | None = present(reader, caller.id).password_hash
    return stored


def with_email(reader: Reader, email: str) -> Sequence[Row[Any]]:
    """In any company."""
    current = members.c.email == email, members.c.removed.is_(None)
    rows = select(members, companies.c.id.label("company_id")).where(members.c.company == companies.c.company)
    return reader.all(rows.where(*current).order_by(members.c.company))


def find_member(reader: Reader, email: str, company_id: str | None) -> tuple[int, str]:
    """The company and the id of the one member who has this email."""
    found = [row for row in with_email(reader, plain_email(email)) if company_id in (None, row.company_id)]
    if not found:
        raise NotFound(f"No member has the email {email}.")
    if len(found) > 1:
        choices = ", ".join(row.company_id for row in found)
        raise Conflict(f"{email} is a member of several companies. Choose one with --company: {choices}.")
    return found[0].company, found[0].id


def issue_link(tx: Transaction, member: str) -> str:
    """The path of a link that signs the member in once."""
    present(tx, member)
    tx.record("admin.login_link_created", payload={"member": member})
    return f"/sign-in/link?token={tokens.issue(tx, 'link', member)}"


async def follow_link(store: Store, token: str) -> str:
    """The token of a new session."""
    link = await store.read(INSTALL, tokens.require, "link", token)
    return await store.write(link.company, _trade_link, token)


def _trade_link(tx: Transaction, token: str) -> str:
    member = tokens.redeem(tx, "link", token).member
    throttle.spend(tx, ("came by link", member), RESET_WINDOW)
    return _let_in(tx, member)


def _let_in(tx: Transaction, member: str) -> str:
    """Someone who gets in without their invitation has joined, and it must not let anyone else in."""
    if not present(tx, member).joined:
        tx.update(members, members.c.id == member, joined=tx.now)
        tx.delete(access.tokens, access.tokens.c.member == member, access.tokens.c.purpose == "invitation")
        tx.record("admin.member_joined", Actor("human", member), payload={"member": member})
        tx.signal("access")
    return tokens.issue(tx, "session", member)


def _set_password(tx: Transaction, caller: Caller, password_hash: str, session: str) -> None:
    tx.update(members, members.c.id == caller.id, password_hash=password_hash)
    tx.delete(access.tokens, access.tokens.c.member == caller.id, access.tokens.c.hash != hashed(session))
    throttle.forgive(tx, ("came by link", caller.id))
    tx.record("admin.password_changed", caller.actor, payload={"member": caller.id})
    tx.signal("access")


def _count_try(tx: Transaction, email: str, address: str) -> None:
    refusal = "There have been too many tries to sign in."
    throttle.throttle(tx, ("sign-in", email), TRIES_RESET, refusal, TRIES_FOR_AN_EMAIL)
    throttle.throttle(tx, ("sign-in from", address), TRIES_RESET, refusal, TRIES_FROM_AN_ADDRESS)
