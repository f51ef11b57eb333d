"""Saved queries and webhooks, as the API takes and gives them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from wakelog.model.events import Id, Name, Timestamp

Format = Literal["json", "slack"]
Address = Annotated[str, Meta(max_length=2_000)]


class NewQuery(Struct, kw_only=True, forbid_unknown_fields=True):
    name: Name
    q: str
    id: Id | None = None


class QueryChange(Struct, kw_only=True, forbid_unknown_fields=True):
    name: Name | None = None
    q: str | None = None


class SavedQuery(Struct, kw_only=True):
    id: str
    name: str
    q: str
    creator: str
    created: Timestamp


class WebhookChange(Struct, kw_only=True, forbid_unknown_fields=True):
    """It is fed by `q`, or by the saved query whose id is `query`."""

    url: Address | None = None
    q: str | None = None
    query: Id | None = None
    name: Name | None = None
    format: Format | None = None


class NewWebhook(WebhookChange, kw_only=True):
    """With neither `q` nor `query` it gets every event. `format` is `slack` for Slack's own addresses."""

    url: Address
    id: Id | None = None


class Webhook(Struct, kw_only=True):
    """`url` lacks whatever may be secret. It has dealt with the log up to the seq `position`."""

    id: str
    name: str
    url: str
    format: Format
    q: str
    query: str | None
    creator: str
    created: Timestamp
    position: int
    delivered: int
    last_delivered: Timestamp | None
    failures: int
    error: str | None
    next_try: Timestamp | None


class IssuedWebhook(Webhook, kw_only=True):
    secret: str


class Try(Struct, kw_only=True):
    """One request. `message` is its `webhook-id`, and `status` the receiver's answer, if it gave one."""

    time: Timestamp
    message: str
    event: str | None
    attempt: int
    delivered: bool
    status: int | None
    error: str | None
    duration_ms: int
