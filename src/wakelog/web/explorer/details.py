"""What a row opens to: its fields, its payload and, for a task's event, how the task went."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from wakelog.access import Caller
from wakelog.log import search
from wakelog.log.scope import visible_to
from wakelog.log.sentences import Piece, amount, text_in, value_of
from wakelog.log.stats import totals
from wakelog.model.events import Event, encode
from wakelog.query.tree import EVERYTHING, IS_ARCHIVED, IS_AUDIT, IS_USAGE, Field, all_of, any_of, negate
from wakelog.query.words import fold
from wakelog.storage.reader import Reader
from wakelog.web import formats
from wakelog.web.explorer.rows import rows_for
from wakelog.web.explorer.sentences import Row

MOST_LINKED_BYTES = 20_000
ENDINGS = ("task.completed", "task.failed", "task.cancelled", "run.ended", "run.killed")
MISSING = Piece("—")

_MOST_ENDINGS = 20
_PLAIN_KEY = re.compile(r"\w+")


class TaskSummary(NamedTuple):
    title: Piece
    agent: Piece
    run: Piece
    duration_ms: float | None
    spend: str
    checkpoint: str | None


class Detail(NamedTuple):
    row: Row
    facts: list[tuple[str, list[Piece]]]
    payload: list[Piece]
    task: TaskSummary | None
    json: str


def detail(reader: Reader, caller: Caller, hit: search.Hit) -> Detail:
    (row,) = rows_for(reader, caller, [hit.event])
    task = _task_summary(reader, caller, row) if row.event.category == "task" else None
    facts = [fact for fact in _facts(row) if not (task and fact[0] in ("Task", "Agent", "Run"))]
    return Detail(row, facts, _payload(row.event), task, hit.json.decode())


def spend_in_words(tokens: float, cost: formats.Number, unpriced: int) -> str:
    """`12,400 tokens · $0.31`. What has no price is said to have none, and never counts as free."""
    price = (
        formats.money(cost) + (" and some unpriced" if unpriced else "")
        if cost or not unpriced
        else "unpriced"
    )
    return f"{formats.plural(int(tokens), 'token')} · {price}"


def _task_summary(reader: Reader, caller: Caller, row: Row) -> TaskSummary:
    """A task's start is logged before its outcome is known, so the rest comes from its later events."""
    event = row.event
    related, spend = [event], None
    if id := event.task or event.run:
        kind: Any = "task" if event.task else "run"
        nearby = EVERYTHING if event.archived else negate(IS_ARCHIVED)
        same = all_of([Field(kind, fold(id)), visible_to(caller), nearby])
        endings = all_of([same, any_of(Field("type", type) for type in ENDINGS), negate(IS_AUDIT)])
        found = [hit.event for hit in search.newest(reader, endings, _MOST_ENDINGS)]
        found = [other for other in found if getattr(other, kind) == id]
        found = [other for other in found if not event.run or other.run in (event.run, None)]
        related += sorted(found, key=lambda other: other.category != "task")
        for total in totals(reader, all_of([same, IS_USAGE]), by=kind):
            if total.key == id:
                spend = spend_in_words(total.tokens, total.cost_usd, total.unpriced)
    elif usage := event.usage:
        spend = spend_in_words(usage.tokens, usage.cost_usd or 0, usage.cost_usd is None)
    durations = (amount(other.payload, "duration_ms") for other in related)
    tokens = next(filter(None, (amount(other.payload, "tokens") for other in related)), None)
    run = next(filter(None, (other.run for other in related)), None)
    title = event.task or event.task_title
    return TaskSummary(
        title=value_of("task", title, event.task_title) if title else MISSING,
        agent=value_of("agent", event.agent, row.name("agent", event.agent)) if event.agent else MISSING,
        run=value_of("run", run) if run else MISSING,
        duration_ms=next((millis for millis in durations if millis is not None), None),
        spend=spend or (formats.plural(int(tokens), "token") if tokens else MISSING.text),
        checkpoint=next(filter(None, (text_in(other.payload, "checkpoint") for other in related)), None),
    )


def _facts(row: Row) -> Iterator[tuple[str, list[Piece]]]:
    event, actor, usage = row.event, row.event.actor, row.event.usage
    yield "Type", [value_of("type", event.type)]
    yield "Status", [value_of("status", event.status)]
    yield "Actor", [value_of("actor", actor.id, row.name(actor.kind, actor.id)), Piece(f" ({actor.kind})")]
    yield "Subject", [value_of("subject", event.subject.id), Piece(f" ({event.subject.kind})")]
    if event.agent:
        yield "Agent", [value_of("agent", event.agent, row.name("agent", event.agent))]
    if title := event.task or event.task_title:
        yield "Task", [value_of("task", title, event.task_title)]
    for name in ("team", "run", "trigger", "conversation"):
        if value := getattr(event, name):
            yield name.capitalize(), [value_of(name, value)]
    if event.wake_cycle is not None:
        yield "Wake cycle", [Piece(formats.number(event.wake_cycle))]
    if usage and usage.model:
        yield "Model", [value_of("model", usage.model)]
    if usage:
        counts = {"in": usage.input_tokens, "of them cached": usage.cached_tokens, "out": usage.output_tokens}
        parts = [f"{count:,} {label}" for label, count in counts.items() if count is not None]
        yield "Usage", [Piece(", ".join([*parts, formats.money(usage.cost_usd)]))]
    yield "Reporter", [value_of("reporter", event.reporter)]
    yield "Event ID", [value_of("id", event.id), Piece(f" (no. {event.seq:,} in the log)")]
    if event.audit is not None:
        yield "Audit trail", [Piece(f"Entry {event.audit:,}{', sensitive' if event.sensitive else ''}")]
    if marks := [name for name in ("imported", "archived", "erased") if getattr(event, name)]:
        yield "Marked", [Piece(", ".join(marks))]


def _payload(event: Event) -> list[Piece]:
    compact = encode(event.payload or {})
    if len(compact) > MOST_LINKED_BYTES:
        return [Piece(msgspec.json.format(compact).decode())]
    return list(_pieces(event.payload or {}, "payload", "\n"))


def _pieces(value: Any, path: str | None, line: str) -> Iterator[Piece]:
    """Indented JSON, in which each value filters by its path."""
    if not (isinstance(value, dict | list) and value):
        text = encode(value).decode()
        searchable = path and not isinstance(value, dict | list) and value != ""
        yield (
            value_of(path, value if isinstance(value, str) else text, text)
            if path and searchable
            else Piece(text)
        )
        return
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    for number, member in enumerate(value):
        yield Piece(f"{',' if number else opening}{line}  ")
        if isinstance(value, dict):
            yield Piece(f"{encode(member).decode()}: ")
            inner = f"{path}.{member}" if path and _PLAIN_KEY.fullmatch(member) else None
            yield from _pieces(value[member], inner, line + "  ")
        else:
            yield from _pieces(member, path, line + "  ")
    yield Piece(line + closing)
