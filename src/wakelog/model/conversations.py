"""A conversation between one agent and some members, and its messages."""

from typing import Annotated

from msgspec import Meta, Struct

from wakelog.model.activities import Address
from wakelog.model.events import Actor, Id, Name, Timestamp

MESSAGE_LENGTH = 64_000
MOST_MEMBERS = 200

Members = Annotated[list[Id], Meta(max_length=MOST_MEMBERS)]


class NewConversation(Struct, kw_only=True, forbid_unknown_fields=True):
    """An agent's key may leave out `agent`. `url` is for a conversation that is held elsewhere."""

    agent: Name | None = None
    id: Id | None = None
    title: Name | None = None
    members: Members = []
    url: Address | None = None


class ConversationChange(Struct, kw_only=True, forbid_unknown_fields=True):
    title: Name | None = None
    members: Members | None = None


class Conversation(Struct, kw_only=True):
    id: str
    agent: str
    title: str | None
    members: list[str]
    url: str | None
    created: Timestamp
    updated: Timestamp


class NewMessage(Struct, kw_only=True, forbid_unknown_fields=True):
    text: Annotated[str, Meta(min_length=1, max_length=MESSAGE_LENGTH)]
    id: Id | None = None


class Message(Struct, kw_only=True):
    """One whose author is of kind `system` is Wakelog's notice of who can read the conversation."""

    id: str
    conversation: str
    time: Timestamp
    author: Actor
    text: str
