"""An activity: a piece of an agent's work that needs follow-up."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from wakelog.model.events import Actor, Id, Timestamp

Status = Literal["running", "waiting", "done", "failed", "cancelled"]
Origin = Literal["internal_chat", "channel", "scheduled_task", "another_agent", "subagent"]
WaitingFor = Literal["approval", "reply", "subagents", "time"]
EntryKind = Literal["opened", "progress", "refresh", "reminder"] | Status

OPEN: tuple[Status, ...] = ("running", "waiting")
FINISHED: tuple[Status, ...] = ("done", "failed", "cancelled")

TITLE_LENGTH = 1_000
NOTE_LENGTH = 16_000
ADDRESS_LENGTH = 2_048

Title = Annotated[str, Meta(min_length=1, max_length=TITLE_LENGTH)]
Note = Annotated[str, Meta(min_length=1, max_length=NOTE_LENGTH)]
Address = Annotated[str, Meta(max_length=ADDRESS_LENGTH, description="An http or https URL.")]


class NewActivity(Struct, kw_only=True, forbid_unknown_fields=True):
    title: Title
    id: Id | None = None
    origin: Origin | None = None
    conversation: Id | None = None
    resource_url: Address | None = None
    parent: Id | None = None


class Update(Struct, kw_only=True, forbid_unknown_fields=True):
    """Waiting needs `waiting_for` and `review_at`, and finishing needs `summary`."""

    id: Id | None = None
    status: Status | None = None
    note: Note | None = None
    waiting_for: WaitingFor | None = None
    review_at: Annotated[datetime, Meta(tz=True)] | None = None
    summary: Note | None = None


class Cancellation(Struct, forbid_unknown_fields=True):
    reason: Note


class Activity(Struct, kw_only=True):
    id: str
    agent: str
    status: Status
    private: Literal[False] = False
    title: str
    summary: str | None
    latest: str | None
    """The newest line of progress."""
    origin: Origin | None
    conversation: str | None
    parent: str | None
    resource_url: str | None
    waiting_for: WaitingFor | None
    review_at: Timestamp | None
    overdue: bool
    reminders: int
    """How many in a row have gone unanswered."""
    refresh_pending: bool
    created: Timestamp
    updated: Timestamp


class PrivateActivity(Struct, kw_only=True):
    """All that is shown without access to its conversation."""

    id: str
    agent: str
    status: Status
    private: Literal[True] = True


class Entry(Struct):
    """A line of an activity's history."""

    time: Timestamp
    kind: EntryKind
    text: str
    by: Actor


class ActivityWithHistory(Activity, kw_only=True):
    history: list[Entry]
    """The newest 1,000 entries, oldest first."""
    history_length: int
