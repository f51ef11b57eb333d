"""An agent's policy: queries that send its matching events to the audit trail."""

from functools import lru_cache

import msgspec

from wakelog.log.scope import resolve
from wakelog.model.events import Event
from wakelog.model.problems import BadInput
from wakelog.model.redaction import redact_text
from wakelog.model.times import EPOCH
from wakelog.query.grammar import parse
from wakelog.query.matcher import matches
from wakelog.query.tree import IS_ARCHIVED, IS_AUDIT, Field, Node, Since, any_of, leaves
from wakelog.storage.reader import Reader

_FAR_FROM_EITHER_END = EPOCH.replace(year=2100)


def checked(queries: list[str]) -> list[str]:
    return [_checked(redact_text(query.strip()), place) for place, query in enumerate(queries)]


def flags(reader: Reader, stored: str, event: Event) -> bool:
    query, has_names = _compiled(stored)
    return matches(resolve(reader, query) if has_names else query, event)


def _checked(query: str, place: int) -> str:
    if not query:
        raise BadInput(f"sensitive[{place}] is empty, and so would match every event.")
    try:
        tree = parse(query, _FAR_FROM_EITHER_END)
    except BadInput as error:
        raise BadInput(f"sensitive[{place}]: {error.detail}") from None
    if any(isinstance(leaf, Since) or leaf in (IS_AUDIT, IS_ARCHIVED) for leaf in leaves(tree)):
        raise BadInput(
            f"sensitive[{place}]: a policy is applied to each event as it arrives, "
            "so it cannot use since, until, is:audit or is:archived."
        )
    return query


@lru_cache(maxsize=1024)
def _compiled(stored: str) -> tuple[Node, bool]:
    query = any_of(parse(text, _FAR_FROM_EITHER_END) for text in msgspec.json.decode(stored))
    return query, any(isinstance(leaf, Field) and leaf.name in ("agent", "company") for leaf in leaves(query))
