"""How long a company keeps its events, and the sign-offs that remove some sooner."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from wakelog.model.events import Id, Timestamp

MOST_DAYS = 36_500

Days = Annotated[int, Meta(ge=0, le=MOST_DAYS)]
Action = Literal["archive", "purge", "erase"]


class Policy(Struct, frozen=True):
    """`archive_days` counts from the end of `hot_days`. With no `audit_days`, entries never fall due."""

    hot_days: int
    archive_days: int
    audit_days: int | None
    legal_hold: bool


class PolicyChange(Struct, forbid_unknown_fields=True):
    hot_days: Days | UnsetType = UNSET
    archive_days: Days | UnsetType = UNSET
    audit_days: Days | UnsetType | None = UNSET
    legal_hold: bool | UnsetType = UNSET


class Preview(Struct):
    """What a run would do now, and how many audit entries would then wait for a sign-off."""

    archive: int
    purge: int
    audit_due: int


class Outcome(Struct):
    archived: int = 0
    purged: int = 0


class RetentionStatus(Struct):
    """`archived` and `purged` are those of the last success. A success clears `failed` and `failure`."""

    succeeded: Timestamp | None
    archived: int
    purged: int
    failed: Timestamp | None
    failure: str | None
    next_run: Timestamp
    archive_events: int
    archive_files: int
    archive_bytes: int


class NewSignoff(Struct, forbid_unknown_fields=True):
    """`q` chooses events. `erase` also takes the ids of activities and messages."""

    action: Action
    reason: Annotated[str, Meta(min_length=1, max_length=2_000)]
    q: str = ""
    tz: str | None = None
    activities: Annotated[list[Id], Meta(max_length=100)] = []
    messages: Annotated[list[Id], Meta(max_length=100)] = []
    id: Id | None = None


class Signoff(Struct):
    """`count` is of its events, activities and messages. It is `approved` until the work is `done`."""

    id: str
    action: Action
    status: Literal["pending", "approved", "done", "declined"]
    reason: str | None
    count: int
    audit_entries: int
    activities: list[str]
    messages: list[str]
    requested_by: str
    requested: Timestamp
    decided_by: str | None
    decided: Timestamp | None
    finished: Timestamp | None
