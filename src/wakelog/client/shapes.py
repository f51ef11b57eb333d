"""The replies of the inbox, activity, conversation and approval routes."""

from typing import Any, Literal

from msgspec import Struct

LEASE_SECONDS = 30
Origin = Literal["internal_chat", "channel", "scheduled_task", "another_agent", "subagent"]
WaitingFor = Literal["approval", "reply", "subagents", "time"]


class Item(Struct):
    id: str
    kind: str
    trigger: str | None = None
    activity: str | None = None
    conversation: str | None = None
    text: str | None = None
    detail: dict[str, Any] = {}


class Activity(Struct):
    id: str
    status: str
    title: str | None = None
    summary: str | None = None
    conversation: str | None = None
    waiting_for: str | None = None
    review_at: str | None = None


class Message(Struct):
    id: str
    text: str


class Approval(Struct):
    id: str
    status: str
    expires_at: str
    reason: str | None = None
    answered_by: str | None = None
