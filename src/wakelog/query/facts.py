"""What can be searched in an event. The index and the matcher both start from here."""

from typing import Any, NamedTuple

from wakelog.model.events import Event

RESTRICTED_CATEGORIES = ("audit", "admin")
"""Shown only to those with the `audit` permission."""

_LARGEST_PLAIN_NUMBER = 1e16


class Facts(NamedTuple):
    fields: list[tuple[str, str | None]]
    numbers: list[tuple[str, int | float]]
    texts: list[str]


def facts(event: Event) -> Facts:
    """All but `is:audit` and `is:archived`, which say where an event is kept."""
    found = Facts(
        [
            ("id", event.id),
            ("type", event.type),
            ("category", event.category),
            ("status", event.status),
            ("actor", event.actor.kind),
            ("actor", event.actor.id),
            ("subject", event.subject.id),
            ("reporter", event.reporter),
            ("agent", event.agent),
            ("team", event.team),
            ("task", event.task),
            ("task", event.task_title),
            ("run", event.run),
            ("trigger", event.trigger),
            ("conversation", event.conversation),
        ],
        [],
        [event.type],
    )
    fields, numbers, texts = found
    if event.task_title:
        texts.append(event.task_title)
    if event.note:
        texts.append(event.note)
    if event.sensitive:
        fields.append(("is", "sensitive"))
    if event.category in RESTRICTED_CATEGORIES:
        fields.append(("is", "restricted"))
    if (usage := event.usage) is not None:
        fields += ("is", "usage"), ("model", usage.model)
        numbers.append(("tokens", usage.tokens))
        if usage.cost_usd is None:
            fields.append(("is", "unpriced"))
        else:
            numbers.append(("cost", float(usage.cost_usd)))
    if payload := event.payload:
        _add_values(found, "payload", payload)
        if event.category == "delegation" and isinstance(other_team := payload.get("to_team"), str):
            fields.append(("team", other_team))
    return found


def _add_values(found: Facts, path: str, value: Any) -> None:
    kind = type(value)
    if kind is str:
        found.fields.append((path, value))
        found.texts.append(value)
    elif kind is dict:
        for name, member in value.items():
            _add_values(found, f"{path}.{name}", member)
    elif kind is list:
        for item in value:
            _add_values(found, path, item)
    elif kind is bool:
        _add_values(found, path, "true" if value else "false")
    elif value is None:
        found.fields.append((path, "null"))
    else:
        if kind is float and value.is_integer() and abs(value) < _LARGEST_PLAIN_NUMBER:
            value = int(value)
        found.numbers.append((path, value))
        found.texts.append(str(value))
