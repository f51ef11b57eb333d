"""An archive file's columns, and an event as a row of them. This is part of the stored format."""

from typing import Any

import msgspec
from msgspec import Raw, Struct

from wakelog.model.events import Actor, Event, Subject, encode
from wakelog.query.facts import Facts, facts
from wakelog.query.terms import value_terms
from wakelog.query.words import fold, spaced_words

_TEXT, _NUMBER, _FLAG = "VARCHAR", "BIGINT", "BOOLEAN"

EVENT_COLUMNS = {
    "time": _NUMBER, "seq": _NUMBER, "audit": _NUMBER, "received": _NUMBER, "id": _TEXT, "type": _TEXT,
    "category": _TEXT, "status": _TEXT, "actor_kind": _TEXT, "actor": _TEXT, "subject_kind": _TEXT,
    "subject": _TEXT, "reporter": _TEXT, "agent": _TEXT, "team": _TEXT, "task": _TEXT, "task_title": _TEXT,
    "run": _TEXT, "trigger": _TEXT, "wake_cycle": _NUMBER, "conversation": _TEXT, "note": _TEXT,
    "usage": _TEXT, "payload": _TEXT, "sensitive": _FLAG, "imported": _FLAG, "erased": _FLAG,
}  # fmt: skip
COLUMNS = EVENT_COLUMNS | {
    "model": _TEXT, "tokens": _NUMBER, "cost_usd": "DECIMAL(30, 12)", "terms": _TEXT, "words": _TEXT,
}  # fmt: skip

FIELD_COLUMNS = {
    name: (name,)
    for name in ("id", "type", "category", "status", "subject", "reporter", "agent", "team", "task", "run")
} | {
    "actor": ("actor", "actor_kind"),
    "trigger": ("trigger",),
    "conversation": ("conversation",),
    "model": ("model",),
}
"""A value that stands in one of its field's columns just as a query would spell it needs no term."""

_IN_COLUMNS = {name: [list(COLUMNS).index(one) for one in names] for name, names in FIELD_COLUMNS.items()}
_TIMES = ("time", "received")
_AS_TEXT = "strftime(\"{}\"::TIMESTAMP, '%Y-%m-%dT%H:%M:%S.%gZ')"

FROM_ROWS = ", ".join(
    f'CAST(row[{n}] AS {"TIMESTAMP" if name in _TIMES else kind}) AS "{name}"'
    for n, (name, kind) in enumerate(COLUMNS.items(), 1)
)
TO_EVENTS = ", ".join(_AS_TEXT.format(name) if name in _TIMES else f'"{name}"' for name in EVENT_COLUMNS)


class _Verbatim(Struct):
    usage: Raw = Raw()
    payload: Raw = Raw()


_read_verbatim = msgspec.json.Decoder(_Verbatim).decode


def row_of(event: Event, json: bytes) -> bytes:
    """A line of JSON for `FROM_ROWS`."""
    usage, verbatim = event.usage, _read_verbatim(json)
    row: list[Any] = [
        event.time, event.seq, event.audit, event.received, event.id, event.type, event.category,
        event.status, event.actor.kind, event.actor.id, event.subject.kind, event.subject.id, event.reporter,
        event.agent, event.team, event.task, event.task_title, event.run, event.trigger, event.wake_cycle,
        event.conversation, event.note, str(verbatim.usage, "utf-8") or None,
        str(verbatim.payload, "utf-8") or None, event.sensitive, event.imported, event.erased,
        usage and usage.model, usage and usage.tokens, usage and usage.cost_usd,
    ]  # fmt: skip
    fields, numbers, texts = facts(event)
    fields = [
        (name, value)
        for name, value in fields
        if value is not None and fold(value) not in [row[n] for n in _IN_COLUMNS.get(name, ())]
    ]
    terms = " ".join(value_terms(Facts(fields, numbers, texts)))
    return msgspec.json.encode({"row": [*row, f" {terms} ", f" {' '.join(spaced_words(texts).split())} "]})


def json_of(row: tuple[Any, ...]) -> bytes:
    """From `TO_EVENTS`, the very bytes that the hot store held but for `archived`: proofs rest on them."""
    (
        time, seq, audit, received, id, type, category, status, actor_kind, actor, subject_kind, subject,
        reporter, agent, team, task, task_title, run, trigger, wake_cycle, conversation, note, usage, payload,
        sensitive, imported, erased,
    ) = row  # fmt: skip
    return encode(
        Event(
            time=time, seq=seq, audit=audit, received=received, id=id, type=type, category=category,
            status=status, actor=Actor(actor_kind, actor), subject=Subject(subject_kind, subject),
            reporter=reporter, agent=agent, team=team, task=task, task_title=task_title, run=run,
            trigger=trigger, wake_cycle=wake_cycle, conversation=conversation, note=note,
            usage=usage and Raw(usage), payload=payload and Raw(payload),  # type: ignore[arg-type]
            sensitive=sensitive, imported=imported, erased=erased, archived=True,
        )
    )  # fmt: skip
