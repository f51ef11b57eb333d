"""What waits in an agent's inbox."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from wakelog.model import limits
from wakelog.model.events import Actor, Id, Name, Timestamp

LEASE_SECONDS = 30
"""An item that is neither acknowledged nor extended for this long is delivered again."""

ItemKind = Literal["trigger", "reminder", "refresh", "approval"]
Trigger = Literal[
    "user_message", "forum_post", "scheduled_task", "manual", "custom_event", "assistant_message", "initial"
]


class Item(Struct):
    id: str
    kind: str
    trigger: str | None = None
    activity: str | None = None
    conversation: str | None = None
    text: str | None = None
    """For the agent alone. It never enters the log."""
    detail: dict[str, Any] = {}
    """Not private: the agent may report it with its wake."""
    sender: Actor | None = None
    created: Timestamp | None = None
    attempts: int = 0
    """How often it has been handed out, this time included."""


class NewTrigger(Struct, kw_only=True, forbid_unknown_fields=True):
    id: Id | None = None
    trigger: Trigger = "manual"
    text: str | None = None
    detail: dict[str, Any] | None = None


class ItemIds(Struct, forbid_unknown_fields=True):
    ids: Annotated[list[Name], Meta(max_length=limits.PAGE_MOST)]


class Affected(Struct):
    """How many of the ids were still in the inbox."""

    count: int
