"""What the ways in that summarise runs have in common."""

import re
from datetime import timedelta
from functools import lru_cache
from typing import Any

from wakelog.client.runs import LISTED_TOOL_CALLS
from wakelog.client.values import given
from wakelog.model import limits
from wakelog.model.redaction import redact_text

IDLE_LIMIT = timedelta(hours=1)
"""A run that shows nothing for this long is taken to have been killed."""

TOOL_NAME_LENGTH = 100
"""So that the longest list of calls still fits into an event."""

_LONGEST_READ = 4_096
_SURROGATES = re.compile(rb"\\u[dD](?:([89abAB]..\\u[dD][c-fC-F]..)|[89a-fA-F][0-9a-fA-F]{2})")
_CONTROLS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " ")


def label(text: str, length: int = limits.NAME_LENGTH) -> str:
    """A name that another program chose, made fit to store. Refusing it would lose the whole run."""
    clean = _cleaned(text[:_LONGEST_READ])
    return clean if len(clean) <= length else f"{clean[: length - 1]}…"


def without_half_pairs(json: bytes) -> bytes:
    """JavaScript cuts text in the middle of a character. The decoder refuses that even in what it skips."""
    return _SURROGATES.sub(lambda found: found[0] if found[1] else rb"\ufffd", json)


def tool_summary(calls: list[dict[str, Any]], unlisted: int = 0) -> dict[str, Any]:
    unlisted += max(0, len(calls) - LISTED_TOOL_CALLS)
    return given(tool_calls=calls[:LISTED_TOOL_CALLS], unlisted_tool_calls=unlisted or None)


@lru_cache(maxsize=1_024)
def _cleaned(text: str) -> str:
    return redact_text(text).translate(_CONTROLS).strip()
