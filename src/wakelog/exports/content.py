"""What a PDF report says, before it is laid out."""

from collections.abc import Mapping
from datetime import datetime, tzinfo
from decimal import Decimal
from typing import NamedTuple

from wakelog.model.events import Event, Usage, encode

LONGEST_NOTE = 1_000
LONGEST_OTHER = 300


class Item(NamedTuple):
    time: datetime
    type: str
    status: str
    """Empty where the type says as much."""
    actor: str
    agent: str
    """Empty where it is the actor."""
    task: str
    note: str
    payload: str
    reference: str
    usage: Usage | None
    audited: bool


class Content(NamedTuple):
    company: str
    author: str
    made: datetime
    q: str
    period: tuple[int, int] | None
    zone: tzinfo
    items: list[Item]


def item_for(event: Event, names: Mapping[tuple[str, str], str]) -> Item:
    """`names` gives agents' and members' names by (actor kind, id)."""
    actor, agent = event.actor, event.agent
    helped = agent is not None and (actor.kind, actor.id) != ("agent", agent)
    payload = ", ".join(
        f"{key}: {value if isinstance(value, str) else encode(value).decode()}"
        for key, value in (event.payload or {}).items()
    )
    marks = [
        event.id,
        event.usage and ("unpriced" if event.usage.cost_usd is None else dollars(event.usage.cost_usd)),
        event.audit is not None and f"audit entry {event.audit}",
        event.imported and "imported",
        event.erased and "content erased",
    ]
    return Item(
        event.at,
        event.type,
        "" if event.status == event.verb else event.status,
        names.get((actor.kind, actor.id), actor.id),
        f"Agent: {names.get(('agent', agent), agent)}" if agent and helped else "",
        _shortened(event.task_title or event.task or "", LONGEST_OTHER),
        _shortened(event.note or "", LONGEST_NOTE),
        _shortened(payload, LONGEST_OTHER),
        " · ".join(mark for mark in marks if mark),
        event.usage,
        event.audit is not None,
    )


def dollars(amount: Decimal) -> str:
    """To the cent, and beyond it as far as the amount goes."""
    whole, _, fraction = f"{amount:,f}".partition(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}"


def _shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}… [{len(text) - longest:,} more characters]"
