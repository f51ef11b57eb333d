"""What needs a person's attention, and when."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from wakelog.model.events import Timestamp

Kind = Literal[
    "agent_error",
    "agent_looping",
    "agent_silent",
    "retention_failing",
    "webhook_failing",
    "budget_near_limit",
    "activity_overdue",
    "approval_pending",
]

Minutes = Annotated[int, Meta(ge=1, le=10_080)]
Wakes = Annotated[int, Meta(ge=2, le=20)]
Grace = Annotated[int, Meta(ge=0, le=240)]
Failures = Annotated[int, Meta(ge=1, le=1_000)]


class Thresholds(Struct, kw_only=True):
    silent_minutes: int = 10
    loop_wakes: int = 10
    loop_minutes: int = 10
    overdue_minutes: int = 5
    webhook_failures: int = 5


class ThresholdsChange(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    silent_minutes: Minutes | None = None
    loop_wakes: Wakes | None = None
    loop_minutes: Minutes | None = None
    overdue_minutes: Grace | None = None
    webhook_failures: Failures | None = None


class Action(Struct):
    """`POST` to `path`, under /api/v1, with no body."""

    label: str
    path: str


class Item(Struct, kw_only=True):
    """`id` is that of the agent, activity, approval, budget or webhook. `page` is where to deal with it."""

    kind: Kind
    id: str
    agent: str | None
    title: str
    reason: str
    since: Timestamp | None
    page: str
    action: Action | None
