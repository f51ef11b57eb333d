"""Turns what was sent into events that lack only what the database knows. It touches no storage."""

from datetime import datetime
from typing import NamedTuple

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_intdigest

from wakelog.access import Caller
from wakelog.log.checks import Exported, category_and_verb, read_report
from wakelog.log.ids import id_key
from wakelog.log.reporting import check_report
from wakelog.log.splitting import split
from wakelog.model.events import Actor, Event, Rejection, Report, Subject, encode
from wakelog.model.ids import new_id
from wakelog.model.problems import Problem
from wakelog.model.redaction import redact_text
from wakelog.model.times import timestamp, to_millis
from wakelog.query.terms import event_terms

_LONGEST_DETAIL = 400

_encode_sorted = msgspec.json.Encoder(order="deterministic", decimal_format="number").encode


class Draft(Struct, array_like=True, gc=False):
    index: int
    event: Event
    millis: int
    sent_digest: int | None
    """None for an erased event's remains, which match whatever has their id."""
    named: bool
    """The sender gave the id, so it may be stored already."""
    exported: bool = False
    """It is a line of one of our own exports, and so complete."""
    key: bytes = b""
    """Its id as stored."""
    stored_digest: int = 0
    terms: str = ""

    def seal(self) -> None:
        """Work out all that depends on the finished event."""
        self.stored_digest = digest(self.event, self.millis)
        self.terms = event_terms(self.event)


class Origin(NamedTuple):
    """What a draft takes its defaults from."""

    company_id: str
    actor: Actor
    reporter: str
    now: datetime
    imported: bool = False


def prepare(
    caller: Caller, body: bytes, now: datetime, *, lines: bool, importing: bool
) -> tuple[list[Draft], list[Rejection]]:
    origin = Origin(caller.company_id, caller.actor, caller.reporter, now, importing)
    received = timestamp(now)
    drafts, rejections = [], []
    for index, json in enumerate(split(body, lines=lines)):
        try:
            report = read_report(json, now, importing=importing)
            check_report(caller, report, importing=importing)
        except Problem as problem:
            rejections.append(Rejection(index, _shortened(redact_text(problem.detail))))
            continue
        if caller.kind == "agent":
            report.agent = caller.id
        drafts.append(draft(index, report, origin, received))
    return drafts, rejections


def draft(index: int, report: Report, origin: Origin, received: str) -> Draft:
    category, verb = category_and_verb(report.type)
    millis = to_millis(report.time or origin.now)
    event = Event(
        id=report.id or new_id(),
        time=timestamp(report.time) if report.time else received,
        type=report.type,
        status=report.status or verb,
        actor=report.actor or origin.actor,
        subject=report.subject or _subject(report, origin.company_id),
        agent=report.agent,
        team=report.team,
        task=report.task,
        task_title=report.task_title,
        run=report.run,
        trigger=report.trigger,
        wake_cycle=report.wake_cycle,
        conversation=report.conversation,
        note=report.note,
        usage=report.usage,
        sensitive=bool(report.sensitive),
        payload=report.payload,
        category=category,
        reporter=origin.reporter,
        received=received,
        seq=0,
        archived=False,
        imported=origin.imported,
    )
    erased = isinstance(report, Exported) and report.erased is True
    exported = isinstance(report, Exported) and report.received is not None
    sent = None if erased else digest(report, millis if report.time else None)
    return Draft(
        index, event, millis, sent, named=report.id is not None, exported=exported, key=id_key(event.id)
    )


def digest(event: Report | Event, millis: int | None) -> int:
    """Tells whether an id came again with the same content. This is part of the stored format."""
    content = (
        millis, event.type, event.status, event.actor, event.subject, event.agent, event.team, event.task,
        event.task_title, event.run, event.trigger, event.wake_cycle, event.conversation, event.note,
        event.usage, bool(event.sensitive), event.payload,
    )  # fmt: skip
    return xxh3_64_intdigest(_encode_sorted(content)) >> 1


def pack_drafts(drafts: list[Draft]) -> bytes:
    """Far quicker to carry between processes than the objects."""
    return encode(drafts)


unpack_drafts = msgspec.json.Decoder(list[Draft]).decode


def _subject(report: Report, company_id: str) -> Subject:
    if report.task is not None:
        return Subject("task", report.task)
    if report.agent is not None:
        return Subject("agent", report.agent)
    return Subject("company", company_id) if report.team is None else Subject("team", report.team)


def _shortened(detail: str) -> str:
    return detail if len(detail) <= _LONGEST_DETAIL else detail[:_LONGEST_DETAIL] + "…"
