"""An exception as text for the log: without secrets, without private text, and not too long."""

import json
from collections.abc import Iterator
from typing import Any

from wakelog.client.values import plain

LONGEST = 2_000
# Withholding "a" or "no" would garble the message and hide nothing.
SHORTEST_PRIVATE = 4
_PRIVATE = "_wakelog_private"


def describe(error: BaseException, *private: Any) -> str:
    """`ValueError: the message`. Each text within `private` is withheld wherever the message quotes it."""
    from wakelog.model.redaction import redact_text

    kind, colon, message = plain(error).partition(": ")
    for text in sorted(withhold(error, *private), key=len, reverse=True):
        for spelling in (text, repr(text)[1:-1], json.dumps(text)[1:-1]):
            message = message.replace(spelling, "[withheld]")
    text = redact_text(kind + colon + message)
    extra = len(text) - LONGEST
    return text if extra <= 0 else f"{text[:LONGEST]}… ({extra:,} more characters)"


def withhold(error: BaseException, *private: Any) -> set[str]:
    """Notes the texts on the exception itself, so that the runs and tasks that it passes later heed them."""
    texts: set[str] = vars(error).get(_PRIVATE, set())
    texts.update(text for text in _texts(plain(private)) if len(text) >= SHORTEST_PRIVATE)
    if texts:
        vars(error)[_PRIVATE] = texts
    return texts


def interrupted(error: BaseException) -> bool:
    """Stopped from outside, by Ctrl-C or cancellation, rather than gone wrong."""
    return not isinstance(error, Exception | SystemExit)


def unless_clean_exit(error: BaseException | None) -> BaseException | None:
    return None if isinstance(error, SystemExit) and not error.code else error


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _texts(member)
