"""What the running code is in the middle of, so that events and activities are filed under it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from wakelog.client.runs import Run
    from wakelog.client.tasks import Task
    from wakelog.model.inbox import Item


class Scope(NamedTuple):
    task: "Task | None" = None
    run: "Run | None" = None
    item: "Item | None" = None
    activity: str | None = None

    @property
    def conversation(self) -> str | None:
        return self.item.conversation if self.item else None


_NOWHERE = Scope()
_scopes: ContextVar[dict[object, Scope]] = ContextVar("wakelog")


def current(agent: object) -> Scope:
    scopes = _scopes.get(None)
    return scopes.get(agent, _NOWHERE) if scopes else _NOWHERE


def enter(agent: object, scope: Scope) -> Scope:
    """Gives the scope to go back to. A token would not do: frameworks end things in other contexts."""
    outer = current(agent)
    scopes = {**_scopes.get({}), agent: scope}
    if scope == _NOWHERE:
        del scopes[agent]
    _scopes.set(scopes)
    return outer


@contextmanager
def inside(agent: object, scope: Scope) -> Iterator[None]:
    outer = enter(agent, scope)
    try:
        yield
    finally:
        enter(agent, outer)
