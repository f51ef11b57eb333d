"""Putting items into inboxes and taking them back, within a larger change. No permission is checked."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from wakelog.model.events import Actor, encode
from wakelog.model.ids import new_id
from wakelog.model.inbox import ItemKind, Trigger
from wakelog.model.redaction import redact_json, redact_text
from wakelog.model.times import to_millis
from wakelog.storage.transaction import Transaction

_COLUMNS = (
    "company", "agent", "number", "id", "kind", "trigger", "activity", "conversation", "text", "detail",
    "sender", "slot", "created", "leased_until", "attempts",
)  # fmt: skip
_COUNTS = "SELECT id, delivered FROM agents WHERE company = ? AND retired IS NULL AND id {among}"


class Delivery(NamedTuple):
    agent: str
    kind: ItemKind
    trigger: Trigger | None = None
    activity: str | None = None
    conversation: str | None = None
    text: str | None = None
    detail: dict[str, Any] | None = None
    """The agent reports this with its wake, so private text belongs in `text`."""
    sender: Actor | None = None
    id: str | None = None
    slot: str | None = None
    """Replaces the company's item with the same slot. An activity's reminders share one by themselves."""


def deliver(tx: Transaction, deliveries: Sequence[Delivery]) -> None:
    """In order, to stopped and paused agents too. Those for a retired or unknown agent are dropped."""
    counts = dict(tx.sql_among(_COUNTS, [tx.company], {one.agent for one in deliveries}))
    by_slot = {_slot(one) or place: one for place, one in enumerate(deliveries) if one.agent in counts}
    if not by_slot:
        return
    _remove(tx, "slot", [slot for slot in by_slot if isinstance(slot, str)])
    now, rows = to_millis(tx.now), []
    for one in by_slot.values():
        counts[one.agent] += 1
        place = tx.company, one.agent, counts[one.agent], one.id or new_id()
        about = one.kind, one.trigger, one.activity, one.conversation
        text = None if one.text is None else redact_text(one.text).encode()
        detail, sender = _json(redact_json(one.detail)), _json(one.sender)
        rows.append((*place, *about, text, detail, sender, _slot(one), now, 0, 0))
    tx.load("inbox", _COLUMNS, rows)
    tx.update_many("agents", ["delivered"], ["id"], [(count, agent) for agent, count in counts.items()])
    for agent in counts:
        tx.signal("inbox", agent)


def withdraw_about(tx: Transaction, activities: Collection[str], *kinds: ItemKind) -> None:
    """The items of these kinds, or else of any kind, that concern these activities."""
    _remove(tx, "activity", activities, kinds)


def withdraw_slot(tx: Transaction, slot: str) -> None:
    _remove(tx, "slot", [slot])


def _remove(tx: Transaction, column: str, values: Collection[str], kinds: Sequence[str] = ()) -> None:
    of_kind = f"AND kind IN ({', '.join('?' * len(kinds))})" if kinds else ""
    statement = f"DELETE FROM inbox WHERE company = ? {of_kind} AND {column} {{among}}"
    tx.sql_among(statement, [tx.company, *kinds], values)


def _slot(one: Delivery) -> str | None:
    return one.slot or (f"reminder {one.activity}" if one.kind == "reminder" and one.activity else None)


def _json(value: object) -> str | None:
    return encode(value).decode() if value else None
