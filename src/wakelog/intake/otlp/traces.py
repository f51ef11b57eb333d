"""Keeps each trace's spans in the database, and records its runs as they become whole."""

import logging
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Row

from wakelog.access import Caller
from wakelog.intake import arrivals
from wakelog.intake.otlp.events import Narrator, sender_of
from wakelog.intake.otlp.runs import Shape, with_stand_ins
from wakelog.intake.otlp.spans import Span
from wakelog.intake.otlp.usage import Till
from wakelog.intake.otlp.waiting import IN_DOUBT_MS, ready_at
from wakelog.intake.reporting import IDLE_LIMIT
from wakelog.log.batches import append_reported
from wakelog.model import limits
from wakelog.model.events import Report
from wakelog.model.times import MILLISECOND, to_millis
from wakelog.storage.transaction import Transaction

MOST_SPANS = 20_000

_IDLE_MS = IDLE_LIMIT // MILLISECOND
_KILLED_KEPT_MS = timedelta(days=7) // MILLISECOND
_TOO_MANY = f"A trace holds at most {MOST_SPANS:,} spans within an hour, besides its agents' own."
_LOAD = "SELECT id, state FROM traces WHERE company = ? AND sender = ? AND id {among}"
_SAVE = """
    INSERT INTO traces (company, sender, id, due, state) VALUES (?, ?, ?, ?, ?)
    ON CONFLICT (company, sender, id) DO UPDATE SET due = excluded.due, state = excluded.state
"""
_FORGET = "DELETE FROM traces WHERE company = ? AND sender = ? AND id = ?"
_TEAMS = "SELECT id, team FROM agents WHERE company = ? AND id {among}"

logger = logging.getLogger(__name__)


class Trace(Struct):
    caller: Caller
    spans: list[Span]
    received: int = 0
    in_order: bool = True
    """No request has brought a span that ended before one that had come already."""
    given_up: bool = False
    """A run of it was recorded as killed. It is kept for longer, in case that run ends after all."""


_unpack_spans = msgspec.msgpack.Decoder(list[Span]).decode
_unpack_trace = msgspec.msgpack.Decoder(Trace).decode


def add_spans(tx: Transaction, caller: Caller, arrived: dict[str, bytes]) -> Counter[str]:
    """Returns how many were rejected for each cause."""
    caller = msgspec.structs.replace(caller, csrf="")
    stored = dict(tx.sql_among(_LOAD, [tx.company, sender_of(caller)], arrived))
    now, changed = to_millis(tx.now), {}
    faults: Counter[str] = Counter()
    for id, packed in arrived.items():
        trace = _unpack_trace(stored[id]) if id in stored else Trace(caller, [])
        known = {span.id for span in trace.spans}
        new = list({span.id: span for span in _unpack_spans(packed) if span.id not in known}.values())
        if len(known) + len(new) > MOST_SPANS:
            new = _make_room(trace, new, now, faults)
        for span in new:
            span.received = now
        if new:
            ended = max((span.end for span in trace.spans), default=0)
            trace.in_order &= all(span.end >= ended for span in new)
            trace.spans += new
            trace.caller, trace.received, changed[id] = caller, now, trace
    return faults + Counter(_advance(tx, caller, changed))


def settle(tx: Transaction, rows: Sequence[Row[Any]]) -> None:
    by_caller: dict[Caller, dict[str, Trace]] = {}
    for row in rows:
        trace = _unpack_trace(row.state)
        by_caller.setdefault(trace.caller, {})[row.id] = trace
    for caller, traces in by_caller.items():
        for cause in set(_advance(tx, caller, traces)):
            logger.warning("A run in a trace from %s was not recorded: %s", caller.reporter, cause)


def _make_room(trace: Trace, new: list[Span], now: int, faults: Counter[str]) -> list[Span]:
    """A process may keep one trace open for all its life, so what was recorded long ago makes way."""
    shape = Shape(trace.spans)
    done = [run for run in shape.runs if not run.parent and 0 < run.span.received < now - _IDLE_MS]
    until = max((run.span.end for run in done if run.span.recorded_in), default=0)
    trace.spans = [
        span
        for span in trace.spans
        if span.end > until or (not span.recorded_in and span.role in ("agent", "model", "tool"))
    ]
    # The spans that end a run still get in, so that what has come is recorded under its name.
    new.sort(key=lambda span: not (span.entry or span.role == "agent"))
    ending = sum(span.entry or span.role == "agent" for span in new)
    room = MOST_SPANS - len(trace.spans)
    kept = new[: max(0, room, min(ending, room + MOST_SPANS))]
    faults[_TOO_MANY] += len(new) - len(kept)
    return kept


def _advance(tx: Transaction, caller: Caller, traces: dict[str, Trace]) -> list[str]:
    """Records what is ready and saves the rest. Returns why any events were rejected."""
    spans = [span for trace in traces.values() for span in trace.spans]
    till = Till(tx, {span.model for span in spans})
    names = {span.name for span in spans if span.role in ("agent", "chain") and caller.kind != "agent"}
    teams = dict(tx.sql_among(_TEAMS, [tx.company], filter(caller.sees, names)))
    reports: list[Report] = []
    saved, forgotten = [], []
    for id, trace in traces.items():
        narrator = Narrator(caller, id, till, teams)
        due = _tell(trace, narrator, to_millis(tx.now))
        reports += narrator.reports
        key = tx.company, sender_of(caller), id
        if due is None:
            forgotten.append(key)
        else:
            saved.append((*key, due, msgspec.msgpack.encode(trace)))
    tx.sql_many(_SAVE, saved)
    tx.sql_many(_FORGET, forgotten)
    return _store(tx, caller, reports)


def _tell(trace: Trace, narrator: Narrator, now: int) -> int | None:
    """Returns when to look again, or None if there is nothing left to keep."""
    if all(span.role == "other" for span in trace.spans) and any(not span.parent for span in trace.spans):
        return None
    due = trace.received + _IDLE_MS
    idle = now >= due
    shape = with_stand_ins(trace.spans) if idle else Shape(trace.spans)
    for first in (run for run in shape.runs if run.parent is None):
        family = list(first.family())
        told = all(run.span.recorded_in for run in family)
        ready = now if idle or told else ready_at(first, shape, in_order=trace.in_order)
        if ready is not None and ready <= now:
            for run in family:
                narrator.tell(run)
                trace.given_up |= run.killed
        elif ready is not None:
            due = min(due, ready)
    for call, top in shape.loose:
        # Under a parent in another process, the run that it belongs to may still come from there.
        if call.role == "model" and not call.recorded_in and top.entry and (idle or not top.parent):
            if now >= call.received + IN_DOUBT_MS:
                narrator.tell_lone_call(call)
            else:
                due = min(due, call.received + IN_DOUBT_MS)
    if idle and trace.given_up:
        due = trace.received + _KILLED_KEPT_MS
    return due if due > now else None


def _store(tx: Transaction, caller: Caller, reports: list[Report]) -> list[str]:
    causes = []
    for start in range(0, len(reports), limits.REQUEST_EVENTS):
        receipt = append_reported(tx, caller, reports[start : start + limits.REQUEST_EVENTS])
        causes += [rejection.detail for rejection in receipt.rejected]
        if receipt.accepted:
            arrivals.mark(tx, "opentelemetry")
    return causes
