"""Inviting, changing and removing members. Nobody can hand out more than they have themselves."""

from typing import Any

from msgspec import UNSET
from msgspec.structs import asdict
from sqlalchemy import Row

from wakelog.access import keys, tokens
from wakelog.access.agents import visible_agent
from wakelog.access.caller import Caller
from wakelog.access.credentials import member_as_caller
from wakelog.access.members import add, described, present
from wakelog.access.passwords import hash_password
from wakelog.access.permissions import PERMISSIONS, ROLE_DEFAULTS, granted
from wakelog.model.events import Actor, Subject
from wakelog.model.problems import Conflict, Forbidden, Unauthenticated
from wakelog.model.team import Accepted, Invited, Member, MemberChange, NewMember, Permission, Role
from wakelog.storage.reader import INSTALL, check_label
from wakelog.storage.schema import access
from wakelog.storage.schema.access import members
from wakelog.storage.store import Store
from wakelog.storage.transaction import Transaction

_OUTGROWN = "Whoever made this link has left, or can no longer grant what it opens. Ask for a new one."


def invite(tx: Transaction, caller: Caller, new: NewMember, site_url: str) -> Invited:
    _require_manager(caller)
    _check_role(caller, new.role)
    id = add(tx, new.email, new.name, new.role)
    if caller.role != "owner":
        # The inviter holds the link, so the new member starts with no more than the inviter has.
        lacking = dict.fromkeys(ROLE_DEFAULTS[new.role] - caller.permissions, False)
        agents = None if caller.agents is None else sorted(caller.agents)
        tx.update(members, members.c.id == id, permissions=lacking, agents=agents)
    _record(tx, caller.actor, "member_invited", id, email=present(tx, id).email, role=new.role)
    return _invitation(tx, caller, id, site_url)


def invite_again(tx: Transaction, caller: Caller, id: str, site_url: str) -> Invited:
    _require_manager(caller)
    member = present(tx, id)
    if member.joined:
        raise Conflict(f"{member.name} has joined already. If they are locked out, use `wakelog login-link`.")
    _check_inviter(caller, member)
    _record(tx, caller.actor, "member_invited", id, email=member.email, role=member.role)
    return _invitation(tx, caller, id, site_url)


async def accept(store: Store, token: str, password: str, *, in_browser: bool) -> Accepted:
    """The reply's `key` is a first key or, in a browser, the token of a session."""
    invitation = await store.read(INSTALL, tokens.require, "invitation", token)
    return await store.write(invitation.company, _join, token, await hash_password(password), in_browser)


def change(tx: Transaction, caller: Caller, id: str, wanted: MemberChange) -> Member:
    if id != caller.id or wanted != MemberChange(name=wanted.name) or caller.kind != "member":
        _require_manager(caller)
    member = present(tx, id)
    role = wanted.role or member.role
    if member.role == "owner":
        caller.require_owner("change an owner")
    if role != member.role:
        _check_role(caller, role)
        _keep_an_owner(tx, member)
    # A new role drops what was granted beyond the old one, so that a demotion takes it away.
    kept = {name: on for name, on in member.permissions.items() if role == member.role or not on}
    held = granted(role, kept | wanted.permissions)
    agents = member.agents if wanted.agents is UNSET else _agents(tx, caller, member, wanted.agents)
    _check_grant(caller, held - granted(member.role, member.permissions), agents, had=member.agents)
    new = {
        "name": check_label(wanted.name or member.name, "name"),
        "role": role,
        "permissions": {name: name in held for name in PERMISSIONS if name in held ^ ROLE_DEFAULTS[role]},
        "agents": agents,
    }
    if changed := {name: value for name, value in new.items() if value != getattr(member, name)}:
        tx.update(members, members.c.id == id, **changed)
        _record(tx, caller.actor, "member_changed", id, **changed)
    return described(present(tx, id), caller)


def remove(tx: Transaction, caller: Caller, id: str) -> None:
    _require_manager(caller)
    member = present(tx, id)
    if member.role == "owner":
        caller.require_owner("remove an owner")
    _keep_an_owner(tx, member)
    tx.update(members, members.c.id == id, removed=tx.now, password_hash=None)
    tx.delete(access.tokens, access.tokens.c.member == id)
    keys.revoke_where(tx, caller.actor, access.keys.c.kind == "member", access.keys.c.holder == id)
    _record(tx, caller.actor, "member_removed", id, email=member.email)


def is_manager(caller: Caller) -> bool:
    """An owner always is, so that switching off a permission cannot lock a company out."""
    return caller.role == "owner" or caller.can("manage")


def _require_manager(caller: Caller) -> None:
    if not is_manager(caller):
        caller.require_member("manage")


def _check_inviter(caller: Caller, member: Row[Any]) -> None:
    """Whoever holds the link can join as the member, so must have all that the member has."""
    _require_manager(caller)
    _check_role(caller, member.role)
    _check_grant(caller, granted(member.role, member.permissions), member.agents, had=[])


def _check_role(caller: Caller, role: Role) -> None:
    if role != "member":
        caller.require_owner(f"make someone an {role}")


def _check_grant(
    caller: Caller, permissions: frozenset[Permission], agents: list[str] | None, had: list[str] | None
) -> None:
    if caller.role == "owner":
        return
    if "audit" in permissions:
        caller.require_owner("grant `audit`")
    if lacking := permissions - caller.permissions:
        raise Forbidden(f"You cannot grant `{min(lacking)}`, because you do not have it.")
    if had is not None and not all(map(caller.sees, [None] if agents is None else set(agents) - set(had))):
        raise Forbidden("You cannot give access to agents that you have no access to.")


def _agents(tx: Transaction, caller: Caller, member: Row[Any], wanted: list[str] | None) -> list[str] | None:
    if wanted is None:
        return None
    # The caller was never shown the agents that are hidden from them, so cannot mean to take those away.
    hidden = {agent for agent in member.agents or () if not caller.sees(agent)}
    return sorted({visible_agent(tx, caller, agent).id for agent in wanted} | hidden)


def _keep_an_owner(tx: Transaction, leaving: Row[Any]) -> None:
    others = members.c.id != leaving.id, members.c.removed.is_(None), members.c.joined.is_not(None)
    if leaving.role == "owner" and not tx.first(tx.select(members, members.c.role == "owner", *others)):
        raise Conflict(f"{leaving.name} is the last owner. Make someone else an owner first.")


def _invitation(tx: Transaction, caller: Caller, id: str, site_url: str) -> Invited:
    tx.delete(access.tokens, access.tokens.c.member == id)
    token = tokens.issue(tx, "invitation", id, issuer=caller.id)
    member = asdict(described(present(tx, id), caller))
    return Invited(**member, invitation=token, link=f"{site_url}/invitation?token={token}")


def _join(tx: Transaction, token: str, password_hash: str, in_browser: bool) -> Accepted:
    invitation = tokens.redeem(tx, "invitation", token)
    id, inviter = invitation.member, member_as_caller(tx, tx.company, invitation.issuer)
    if inviter is None:
        raise Unauthenticated(_OUTGROWN)
    try:
        _check_inviter(inviter, present(tx, id))
    except Forbidden:
        raise Unauthenticated(_OUTGROWN) from None
    tx.update(members, members.c.id == id, password_hash=password_hash, joined=tx.now)
    _record(tx, Actor("human", id), "member_joined", id)
    if in_browser:
        return Accepted(id, tokens.issue(tx, "session", id))
    return Accepted(id, keys.issue(tx, Actor("human", id), "member", id, "First key")[1])


def _record(tx: Transaction, by: Actor, verb: str, member: str, **details: Any) -> None:
    tx.record(f"admin.{verb}", by, subject=Subject("member", member), payload={"member": member, **details})
    tx.signal("access")
