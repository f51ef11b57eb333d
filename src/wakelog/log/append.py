"""The one door into the log. All that follows from an event commits with it."""

from collections.abc import Iterable
from copy import copy
from datetime import timedelta
from typing import Literal

import msgspec

from wakelog.access.agents import register_unknown
from wakelog.log import ids, rollups, rows
from wakelog.log.checks import refuse_nul
from wakelog.log.drafts import Draft, Origin, draft
from wakelog.model.events import Event, Report, encode
from wakelog.model.redaction import redact
from wakelog.model.times import MILLISECOND, timestamp, to_millis
from wakelog.storage.transaction import WAKELOG, Transaction

AUDITED_CATEGORIES = frozenset({"approval", "credential", "deployment", "audit", "admin"})
OWN_REPORTER = "wakelog"

Fate = Literal["accepted", "duplicate", "conflict", "expired"]

_DAY = timedelta(days=1) // MILLISECOND
_COUNTERS = (
    "SELECT last_seq, audit_size, hot_days + archive_days, legal_hold FROM companies WHERE company = ?"
)


def is_audited(event: Event) -> bool:
    breach = event.category == "budget" and event.type.endswith("breach")
    return event.sensitive or breach or event.category in AUDITED_CATEGORIES


def append(tx: Transaction, drafts: list[Draft]) -> list[Fate]:
    """What became of each draft. An accepted one's event is numbered in place."""
    last_seq, audit_size, days_kept, legal_hold = tx.sql(_COUNTERS, [tx.company])[0]
    fates = _decide(tx, drafts, oldest_kept=0 if legal_hold else to_millis(tx.now) - days_kept * _DAY)
    new = [draft for draft, fate in zip(drafts, fates, strict=True) if fate == "accepted"]
    if not new:
        return fates
    events = [draft.event for draft in new]
    register_unknown(
        tx, [event for event in events if event.imported or event.reporter.startswith("service:")]
    )
    # Completers also learn from what they see, so they get a copy of what must stay as it was exported.
    open_events = [copy(one.event) if one.exported else one.event for one in new]
    changed = {id(event) for complete in tx.rules.completers for event in complete(tx, open_events)}
    seq = last_seq
    for one in new:
        event = one.event
        if not one.terms or id(event) in changed:
            one.seal()
        event.seq = seq = seq + 1
        if is_audited(event):
            event.audit, audit_size = audit_size, audit_size + 1
    rows.insert(tx, new)
    ids.remember(tx, new)
    tx.sql(
        "UPDATE companies SET last_seq = ?, audit_size = ? WHERE company = ?", (seq, audit_size, tx.company)
    )
    rollups.advance(tx, last_seq, seq)
    for react in tx.rules.reactions:
        react(tx, events)
    tx.signal("events")
    return fates


def append_recorded(tx: Transaction, reports: list[Report]) -> list[Event]:
    """Wakelog's own events. They quote what people and agents wrote, so they are redacted too."""
    company_id = tx.sql("SELECT id FROM companies WHERE company = ?", [tx.company])[0][0]
    origin, received = Origin(company_id, WAKELOG, OWN_REPORTER, tx.now), timestamp(tx.now)
    for report in reports:
        refuse_nul(report)
        # Taking an event out of the index needs its terms again, so they must come from what is stored.
        report.payload = msgspec.json.decode(encode(report.payload))
    drafts = [draft(0, redact(report), origin, received) for report in reports]
    append(tx, drafts)
    return [one.event for one in drafts if one.event.seq]


def _decide(tx: Transaction, drafts: Iterable[Draft], oldest_kept: int) -> list[Fate]:
    known = ids.known_digests(tx, [one.key for one in drafts if one.named])
    fates: list[Fate] = []
    for one in drafts:
        if (digests := known.get(one.key)) is not None:
            fates.append("duplicate" if one.sent_digest is None or one.sent_digest in digests else "conflict")
        elif one.millis < oldest_kept and not is_audited(one.event):
            fates.append("expired")
        else:
            known[one.key] = (one.sent_digest,)
            fates.append("accepted")
    return fates
