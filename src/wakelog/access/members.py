"""The people of a company."""

import re
from typing import Any

from sqlalchemy import Row

from wakelog.access.caller import Caller
from wakelog.access.names import free_slug
from wakelog.access.permissions import PERMISSIONS, granted
from wakelog.model.pages import Page
from wakelog.model.problems import BadInput, Conflict, NotFound
from wakelog.model.team import Member, Role
from wakelog.model.times import timestamp
from wakelog.storage.paging import page_of
from wakelog.storage.reader import Reader, check_label
from wakelog.storage.schema.access import members
from wakelog.storage.transaction import Transaction


def plain_email(email: str) -> str:
    email = email.strip().lower()
    if len(email) > 254 or not email.isprintable() or not re.fullmatch(r"[^@\s]+@[^@\s]+", email):
        raise BadInput("email is not an address such as ada@example.com.")
    return email


def present(reader: Reader, id: str) -> Row[Any]:
    if (member := reader.find(members, id)) is None or member.removed:
        raise NotFound(f"There is no member {id!r}.")
    return member


def list_members(reader: Reader, caller: Caller, limit: int, cursor: str | None) -> Page[Member]:
    caller.require_member()
    rows = reader.select(members, members.c.removed.is_(None))
    return page_of(
        reader, rows, [members.c.id], lambda row: described(row, caller), limit=limit, cursor=cursor
    )


def get_member(reader: Reader, caller: Caller, id: str) -> Member:
    caller.require_member()
    return described(present(reader, id), caller)


def described(row: Row[Any], caller: Caller) -> Member:
    held = granted(row.role, row.permissions)
    return Member(
        id=row.id,
        email=row.email,
        name=row.name,
        role=row.role,
        permissions={name: name in held for name in PERMISSIONS},
        agents=row.agents and list(filter(caller.sees, row.agents)),
        created=timestamp(row.created),
        joined=row.joined and timestamp(row.joined),
    )


def add(tx: Transaction, email: str, name: str | None, role: Role, password_hash: str | None = None) -> str:
    """Returns the id, which is readable because events show it as their actor."""
    email = plain_email(email)
    if tx.first(tx.select(members, members.c.email == email, members.c.removed.is_(None))):
        raise Conflict(f"{email} is a member already.")
    mailbox = email.partition("@")[0]
    id = free_slug(mailbox, "member", lambda slug: tx.find(members, slug))
    name = check_label(name or mailbox, "name")
    tx.insert(members, id=id, email=email, name=name, role=role, password_hash=password_hash, created=tx.now)
    return id
