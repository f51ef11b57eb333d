"""Turns a key or a browser's sign-in into a `Caller`."""

import asyncio
import time
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import bindparam, select

from wakelog.access import tokens
from wakelog.access.caller import Caller
from wakelog.access.keys import LAST_USE_PRECISION, note_use
from wakelog.access.permissions import OF_AN_AGENT, granted
from wakelog.access.secrets import hashed
from wakelog.model.problems import Problem, Unauthenticated
from wakelog.storage.reader import Reader
from wakelog.storage.schema.access import keys, members
from wakelog.storage.schema.agents import agents
from wakelog.storage.schema.companies import companies
from wakelog.storage.store import Store

# A change that signals "access" is seen at once. If the signal is lost, the next check finds it.
CHECK_SECONDS = 0.5
_REMEMBERED = LAST_USE_PRECISION
_NOTING_SECONDS = 1
_MOST_REMEMBERED = 10_000

_KEY = select(keys).where(keys.c.hash == bindparam("hash"), keys.c.revoked.is_(None))
_MEMBER, _AGENT = (
    select(table).where(
        table.c.company == bindparam("company"), table.c.id == bindparam("id"), gone.is_(None)
    )
    for table, gone in ((members, members.c.removed), (agents, agents.c.retired))
)
_COMPANY = select(companies.c.id, companies.c.name).where(companies.c.company == bindparam("company"))


class Credential(NamedTuple):
    secret: str
    in_browser: bool = False


class Credentials:
    """Get it with `store.part(Credentials)`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._recent: dict[Credential, tuple[datetime, asyncio.Task[Caller]]] = {}
        self._changes = 0
        self._used: dict[int, set[str]] = {}
        self._checked: tuple[float, datetime, asyncio.Task[None]] | None = None
        store.signals.on("access", self._recent.clear)

    async def identify(self, credential: Credential) -> Caller:
        now = await self._check()
        since, lookup = self._recent.get(credential, (now, None))
        if lookup is None or not since <= now < since + _REMEMBERED:
            if len(self._recent) >= _MOST_REMEMBERED:
                self._recent.clear()
            # One task, shared by all the requests that arrive while it reads.
            lookup = asyncio.create_task(self._look_up(credential))
            self._recent[credential] = now, lookup
        try:
            return lookup.result() if lookup.done() else await asyncio.shield(lookup)
        except Exception:
            self._recent.pop(credential, None)
            raise

    async def changes(self) -> int:
        """A number that moves whenever what any credential opens has changed."""
        await self._check()
        return self._changes

    async def _check(self) -> datetime:
        if self._checked is None or time.monotonic() >= self._checked[0]:
            check = asyncio.create_task(self._forget_if_changed())
            self._checked = time.monotonic() + CHECK_SECONDS, self._store.clock(), check
        _, moment, check = self._checked
        if not check.done() or check.exception():
            await asyncio.shield(check)
        return moment

    async def _forget_if_changed(self) -> None:
        if (changes := await self._store.read_credential(_count_changes)) != self._changes:
            self._changes = changes
            self._recent.clear()

    async def _look_up(self, credential: Credential) -> Caller:
        if credential.in_browser:
            return await self._store.read_credential(_signed_in, credential.secret)
        caller, use_is_news = await self._store.read_credential(_key_holder, credential.secret)
        if use_is_news and caller.key:
            if caller.company not in self._used:
                self._store.spawn(self._note_uses(caller.company))
            self._used.setdefault(caller.company, set()).add(caller.key)
        return caller

    async def _note_uses(self, company: int) -> None:
        """The first at once. Those that follow share a write."""
        while used := self._used[company]:
            self._used[company] = set()
            with suppress(Problem):
                await self._store.write(company, note_use, sorted(used))
            await asyncio.sleep(_NOTING_SECONDS)
        del self._used[company]


def member_as_caller(reader: Reader, company: int, id: str, **credential: Any) -> Caller | None:
    """What the member may do now, or None if they have been removed."""
    if (member := reader.execute(_MEMBER, {"company": company, "id": id}).first()) is None:
        return None
    return _caller(
        reader,
        company,
        kind="member",
        id=id,
        name=member.name,
        role=member.role,
        permissions=granted(member.role, member.permissions),
        agents=None if member.agents is None else frozenset(member.agents),
        **credential,
    )


def _count_changes(reader: Reader) -> int:
    return int(reader.sql("SELECT coalesce(sum(access_changes), 0) FROM companies")[0][0])


def _signed_in(reader: Reader, token: str) -> Caller:
    if session := tokens.find(reader, "session", token):
        csrf = hashed(f"csrf {token}").hex()
        if caller := member_as_caller(reader, session.company, session.member, csrf=csrf):
            return caller
    raise Unauthenticated("Your sign-in has ended. Sign in again.")


def _key_holder(reader: Reader, secret: str) -> tuple[Caller, bool]:
    key, caller = reader.execute(_KEY, {"hash": hashed(secret)}).first(), None
    if key is None:
        pass
    elif key.kind == "member":
        caller = member_as_caller(reader, key.company, key.holder, key=key.id)
    elif key.kind == "service":
        caller = _caller(reader, key.company, kind="service", id=key.holder, name=key.name, key=key.id)
    elif agent := reader.execute(_AGENT, {"company": key.company, "id": key.holder}).first():
        only_itself = {"permissions": OF_AN_AGENT, "agents": frozenset([agent.id])}
        caller = _caller(
            reader, key.company, kind="agent", id=agent.id, name=agent.name, key=key.id, **only_itself
        )
    if key is None or caller is None:
        raise Unauthenticated("This key is not known here, or has been revoked.")
    return caller, key.last_used is None or reader.now - key.last_used >= LAST_USE_PRECISION


def _caller(reader: Reader, company: int, **fields: Any) -> Caller:
    row = reader.execute(_COMPANY, {"company": company}).one()
    return Caller(company=company, company_id=row.id, company_name=row.name, **fields)
