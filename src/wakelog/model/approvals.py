"""An agent's question to a person, and the answer."""

from decimal import Decimal
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from wakelog.model.events import Id, Name, Timestamp

DEFAULT_LIFE_SECONDS = 4 * 3600
LONGEST_LIFE_SECONDS = 30 * 24 * 3600
TITLE_LENGTH = 1_000
DETAIL_LENGTH = 20_000
REASON_LENGTH = 2_000

ApprovalStatus = Literal["pending", "approved", "denied", "expired"]


class ApprovalRequest(Struct, kw_only=True, forbid_unknown_fields=True):
    """Its text is visible in the log."""

    title: Annotated[str, Meta(min_length=1, max_length=TITLE_LENGTH)]
    id: Id | None = None
    detail: Annotated[str, Meta(max_length=DETAIL_LENGTH)] | dict[str, Any] | None = None
    amount_usd: Decimal | None = None
    activity: Id | None = None
    expires_in: Annotated[float, Meta(gt=0, le=LONGEST_LIFE_SECONDS)] = float(DEFAULT_LIFE_SECONDS)
    task: Name | None = None
    task_title: Annotated[str, Meta(max_length=TITLE_LENGTH)] | None = None
    run: Name | None = None


class ApprovalAnswer(Struct, kw_only=True, forbid_unknown_fields=True):
    answer: Literal["approved", "denied"]
    reason: Annotated[str, Meta(max_length=REASON_LENGTH)] | None = None


class Approval(Struct, kw_only=True):
    """`answered_by` is a member's id. `event` is the id of the request's audit entry."""

    id: str
    agent: str
    status: ApprovalStatus
    title: str
    detail: str | dict[str, Any] | None = None
    amount_usd: Decimal | None = None
    activity: str | None = None
    task: str | None = None
    task_title: str | None = None
    run: str | None = None
    event: str | None = None
    requested_at: Timestamp
    expires_at: Timestamp
    answered_at: Timestamp | None = None
    answered_by: str | None = None
    reason: str | None = None
