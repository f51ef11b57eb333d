"""Checks the text of activities and conversations, and takes the secrets out before it is stored."""

from typing import overload
from urllib.parse import urlsplit

from wakelog.fleet.agents.labels import checked_id
from wakelog.model.ids import new_id
from wakelog.model.problems import BadInput
from wakelog.model.redaction import redact_text

ERASED = "[erased]"


@overload
def clean_text(text: str, field: str) -> str: ...
@overload
def clean_text(text: None, field: str) -> None: ...
def clean_text(text: str | None, field: str) -> str | None:
    if text is None:
        return None
    if not text.strip():
        raise BadInput(f"{field} is empty.")
    return redact_text(text)


def clean_address(address: str | None, field: str) -> str | None:
    if address is None:
        return None
    try:
        parts = urlsplit(address)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise BadInput(f"{field} must be an http or https URL, such as https://example.com/orders/5521.")
    if " " in address or not address.isprintable():
        raise BadInput(f"{field} holds a space or a control character. Percent-encode it.")
    return redact_text(address)


def chosen_id(id: str | None) -> str:
    return new_id() if id is None else checked_id(id)
