"""Founding a company, from the command line or through the one-time set-up link."""

from typing import NamedTuple

from sqlalchemy import func, select

from wakelog.access import keys, members, tokens
from wakelog.access.names import free_slug
from wakelog.model.events import Actor
from wakelog.model.problems import Conflict
from wakelog.storage.reader import Reader, check_label
from wakelog.storage.schema import access
from wakelog.storage.schema.companies import companies
from wakelog.storage.transaction import Transaction


class Founding(NamedTuple):
    company: str
    email: str
    name: str | None = None
    password_hash: str | None = None


class Founded(NamedTuple):
    company: int
    id: str
    owner: str
    secret: str
    """The owner's key or, after set-up, their sign-in."""


def any_exist(reader: Reader) -> bool:
    return reader.first(select(companies.c.id).limit(1)) is not None


def name_of(reader: Reader) -> str:
    return str(reader.sql("SELECT name FROM companies WHERE company = ?", [reader.company])[0][0])


def found(install: Transaction, founding: Founding) -> Founded:
    """Write this, and the two below, as `INSTALL`."""
    tx, id, owner = _create(install, founding)
    _, key = keys.issue(tx, owner, "member", owner.id, "First key")
    tx.flush()
    return Founded(tx.company, id, owner.id, key)


def offer_setup(install: Transaction) -> str | None:
    """The token for a set-up link, unless there is a company."""
    return None if any_exist(install) else tokens.issue(install, "setup", None)


def set_up(install: Transaction, token: str, founding: Founding) -> Founded:
    tokens.redeem(install, "setup", token)
    if any_exist(install):
        raise Conflict("This server is set up already. Sign in instead.")
    tx, id, owner = _create(install, founding)
    tx.flush()
    return Founded(tx.company, id, owner.id, tokens.issue(tx, "session", owner.id))


def _create(install: Transaction, founding: Founding) -> tuple[Transaction, str, Actor]:
    name = check_label(founding.company.strip(), "company")
    id = free_slug(
        name, "company", lambda slug: install.first(select(companies).where(companies.c.id == slug))
    )
    number = (install.scalar(select(func.max(companies.c.company))) or 0) + 1
    install.delete(access.tokens)
    # Nobody else knows of the company yet, so it needs no lock.
    tx = Transaction(install.connection, number, install.now, install.rules)
    tx.insert(companies, id=id, name=name, created=tx.now)
    owner = Actor("human", members.add(tx, founding.email, founding.name, "owner", founding.password_hash))
    tx.update(access.members, joined=tx.now)
    tx.record("admin.company_created", owner, payload={"name": name})
    return tx, id, owner
