"""The people of a company."""

import re

from wakelog.access.names import free_slug
from wakelog.access.permissions import Role
from wakelog.model.problems import BadInput, Conflict
from wakelog.storage.reader import check_label
from wakelog.storage.schema.access import members
from wakelog.storage.transaction import Transaction


def plain_email(email: str) -> str:
    email = email.strip().lower()
    if len(email) > 254 or not email.isprintable() or not re.fullmatch(r"[^@\s]+@[^@\s]+", email):
        raise BadInput("email is not an address such as ada@example.com.")
    return email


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
