"""Members and keys."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from wakelog.model.events import Name, Timestamp

Permission = Literal["log", "activities", "export", "message", "approve", "audit", "manage"]
Role = Literal["owner", "admin", "member", "auditor"]
Kind = Literal["member", "agent", "service"]


class Member(Struct):
    id: str
    email: str
    name: str
    role: Role
    permissions: dict[Permission, bool]
    agents: list[str] | None
    """None is all of them."""
    created: Timestamp
    joined: Timestamp | None
    """None until the invitation is accepted."""


class Invited(Member):
    invitation: str
    link: str


class NewMember(Struct, forbid_unknown_fields=True):
    email: Name
    name: Name | None = None
    role: Role = "member"


class MemberChange(Struct, forbid_unknown_fields=True):
    name: Name | None = None
    role: Role | None = None
    permissions: dict[Permission, bool] = {}
    agents: Annotated[list[Name], Meta(max_length=2_000)] | UnsetType | None = UNSET


class Acceptance(Struct, forbid_unknown_fields=True):
    token: str
    password: str


class Accepted(Struct):
    id: str
    key: str


class PasswordChange(Struct, forbid_unknown_fields=True):
    password: str
    current: str = ""


class NewKey(Struct, forbid_unknown_fields=True):
    """With neither `agent` nor `service`, the key is the member's own."""

    name: Name
    agent: Name | None = None
    service: bool = False


class Key(Struct):
    id: str
    name: str
    kind: Kind
    holder: str
    prefix: str
    creator: str
    created: Timestamp
    last_used: Timestamp | None
    revoked: Timestamp | None


class IssuedKey(Key):
    key: str
    """Shown this once."""
