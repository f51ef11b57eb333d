"""An event as it is sent (`Report`) and as it is read (`Event`)."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from wakelog.model import limits

Id = Annotated[str, Meta(min_length=1, max_length=limits.ID_LENGTH)]
Name = Annotated[str, Meta(min_length=1, max_length=limits.NAME_LENGTH)]
Count = Annotated[int, Meta(ge=0, le=10**12)]
Timestamp = Annotated[str, Meta(extra_json_schema={"format": "date-time"})]

encode = msgspec.json.Encoder(decimal_format="number").encode
"""JSON as Wakelog writes it: a cost stays a number, with all of its digits."""


class Actor(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    kind: Literal["agent", "human", "system"]
    id: Name


class Subject(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    kind: Name
    id: Name


class Usage(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """What was used since the last report. No `cost_usd` means unpriced, not free."""

    model: Name | None = None
    input_tokens: Count | None = None
    cached_tokens: Count | None = None
    output_tokens: Count | None = None
    cost_usd: Decimal | None = None

    @property
    def tokens(self) -> int:
        return (self.input_tokens or 0) + (self.output_tokens or 0)


class Details(Struct, kw_only=True, omit_defaults=True, gc=False):
    """The optional fields that a report and an event share."""

    agent: Name | None = None
    team: Name | None = None
    task: Name | None = None
    task_title: str | None = None
    run: Name | None = None
    trigger: Name | None = None
    wake_cycle: Count | None = None
    conversation: Name | None = None
    note: str | None = None
    usage: Usage | None = None
    sensitive: bool = False
    payload: dict[str, Any] | None = None


class Report(Details, kw_only=True, forbid_unknown_fields=True):
    """An event as its sender gives it. Only `type` is required."""

    type: Name
    id: Id | None = None
    time: Annotated[datetime, Meta(tz=True)] | None = None
    status: Name | None = None
    actor: Actor | None = None
    subject: Subject | None = None
    sensitive: bool | None = False  # type: ignore[assignment]


class Event(Details, kw_only=True):
    """One immutable state transition, as the log holds it."""

    id: str
    time: Timestamp
    type: str
    status: str
    actor: Actor
    subject: Subject
    category: str
    reporter: str
    received: Timestamp
    seq: int
    audit: int | None = None
    archived: bool
    imported: bool = False
    erased: bool = False

    @property
    def at(self) -> datetime:
        return datetime.fromisoformat(self.time)

    @property
    def verb(self) -> str:
        return self.type.partition(".")[2]


class Rejection(Struct):
    index: int
    detail: str


class Receipt(Struct):
    """The reply to `POST /events`. What it counts as accepted is on disk."""

    accepted: int = 0
    duplicates: int = 0
    rejected: list[Rejection] = []
    held: list[str] = []
