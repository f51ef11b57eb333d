"""An event as one line of a table."""

from collections.abc import Callable

from wakelog.cli.output import local_time
from wakelog.model.events import Event, encode


def summary(event: Event) -> str:
    """What sets this event apart, the most telling part first."""
    actor = event.actor
    parts = [
        event.status != event.verb and event.status,
        (actor.kind, actor.id) != ("agent", event.agent) and f"by {actor.id}",
        event.task_title,
        event.trigger,
        _spend(event),
        event.note,
        *(f"{name}={_plain(value)}" for name, value in (event.payload or {}).items()),
    ]
    return " · ".join(part for part in parts if part)


def _spend(event: Event) -> str | None:
    if event.usage is None:
        return None
    cost = event.usage.cost_usd
    price = "unpriced" if cost is None else f"${cost:,.{4 if cost < 1 else 2}f}"
    return f"{price} for {event.usage.tokens:,} tokens" if event.usage.tokens else price


def _plain(value: object) -> str:
    return " ".join(value.split()) if isinstance(value, str) else encode(value).decode()


EVENT_COLUMNS: dict[str, Callable[[Event], object]] = {
    "time": lambda event: local_time(event.time),
    "agent": lambda event: event.agent,
    "type": lambda event: event.type,
    "details": summary,
}
