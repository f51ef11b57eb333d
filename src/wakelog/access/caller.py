from typing import Literal

from msgspec import Struct

from wakelog.model.events import Actor
from wakelog.model.problems import Forbidden, NotFound
from wakelog.model.team import Kind, Permission, Role

_ACTOR_KINDS: dict[Kind, Literal["human", "agent", "system"]] = {
    "member": "human",
    "agent": "agent",
    "service": "system",
}


class Caller(Struct, frozen=True, kw_only=True):
    """Who a credential belongs to, and what it opens."""

    company: int
    company_id: str
    company_name: str
    kind: Kind
    id: str
    name: str
    role: Role | None = None
    permissions: frozenset[Permission] = frozenset()
    agents: frozenset[str] | None = None
    """The only agents that it may know of, or None for all."""
    key: str | None = None
    """The id of the key that was used, unless it was a browser's sign-in."""
    csrf: str = ""

    @property
    def actor(self) -> Actor:
        return Actor(_ACTOR_KINDS[self.kind], self.id)

    @property
    def reporter(self) -> str:
        return f"{self.kind}:{self.id}"

    def can(self, permission: str) -> bool:
        return permission in self.permissions

    def sees(self, agent: str | None) -> bool:
        return self.agents is None or agent in self.agents

    def require(self, *permissions: Permission, agent: str | None = None) -> None:
        if self.kind == "service":
            raise Forbidden("A service key reports events and cannot do anything else.")
        for permission in permissions:
            if not self.can(permission):
                raise Forbidden(f"This needs the `{permission}` permission, which {self.name} does not have.")
        if agent is not None and not self.sees(agent):
            raise no_such_agent(agent)

    def require_member(self, *permissions: Permission, agent: str | None = None) -> None:
        if self.kind != "member":
            raise Forbidden(
                "This is for members. An agent's or a service's key cannot do it: "
                "make a personal key under Team > Keys."
            )
        self.require(*permissions, agent=agent)

    def require_owner(self, doing: str) -> None:
        if self.role != "owner":
            raise Forbidden(f"Only an owner can {doing}.")

    def require_agent(self) -> None:
        if self.kind != "agent":
            raise Forbidden("This needs an agent's key.")


def no_such_agent(agent: str) -> NotFound:
    """The same words whether it does not exist or is hidden."""
    return NotFound(f"There is no agent {agent!r}.")
