"""A company's periods and its legal hold, and which events they make due."""

import math
from datetime import datetime, timedelta

from msgspec import UNSET
from msgspec.structs import asdict, replace

from wakelog.access import Caller
from wakelog.audit.leaves import PURGED
from wakelog.log.append import OWN_REPORTER
from wakelog.log.retention_status import retention_status
from wakelog.log.stats import totals
from wakelog.model.problems import BadInput, Conflict, Forbidden
from wakelog.model.retention import Policy, PolicyChange, Preview, RetentionStatus
from wakelog.model.times import to_millis
from wakelog.query.tree import IS_ARCHIVED, IS_AUDIT, NOTHING, Field, Node, Since, all_of, negate
from wakelog.storage.reader import Reader
from wakelog.storage.schema.companies import companies
from wakelog.storage.transaction import Transaction

REMOVABLE = negate(all_of([Field("type", PURGED), Field("reporter", OWN_REPORTER)]))

PERIODS = ("hot_days", "archive_days", "audit_days")


def current(reader: Reader) -> Policy:
    (row,) = reader.all(reader.select(companies))
    return Policy(row.hot_days, row.archive_days, row.audit_days, row.legal_hold)


def refuse_under_hold(reader: Reader) -> None:
    if current(reader).legal_hold:
        raise Conflict("A legal hold is in place, so nothing can be purged or erased. An owner can lift it.")


def hot_from(policy: Policy, now: datetime) -> int:
    return _days_before(now, policy.hot_days)


def kept_from(policy: Policy, now: datetime) -> int:
    return 0 if policy.legal_hold else _days_before(now, policy.hot_days + policy.archive_days)


def ordinary_before(millis: int) -> Node:
    return all_of([negate(IS_AUDIT), negate(Since(millis))])


def require_oversight(caller: Caller) -> None:
    caller.require_member()
    if not caller.can("audit"):
        caller.require("manage")


def require_whole_company(caller: Caller) -> None:
    if caller.agents is not None:
        raise Forbidden("Retention covers every agent, and you have access to only some.")


def get(reader: Reader, caller: Caller) -> Policy:
    caller.require_member()
    return current(reader)


def status(reader: Reader, caller: Caller) -> RetentionStatus:
    require_oversight(caller)
    require_whole_company(caller)
    return retention_status(reader)


def change(tx: Transaction, caller: Caller, wanted: PolicyChange) -> Policy:
    caller.require_member("manage")
    require_whole_company(caller)
    old = current(tx)
    new = _changed(old, wanted)
    if any(_length(new, name) < _length(old, name) for name in PERIODS):
        caller.require_owner("shorten a retention period")
    if old.legal_hold and not new.legal_hold:
        caller.require_owner("lift a legal hold")
    if changes := {name: value for name, value in asdict(new).items() if value != getattr(old, name)}:
        tx.update(companies, **changes)
        before = {name: getattr(old, name) for name in changes}
        tx.record("admin.retention_changed", caller.actor, payload={"from": before, "to": changes})
        tx.signal("retention")
    return new


def preview(reader: Reader, caller: Caller, wanted: PolicyChange) -> Preview:
    require_oversight(caller)
    require_whole_company(caller)
    policy = _changed(current(reader), wanted)
    kept = kept_from(policy, reader.now)
    cooled = all_of([ordinary_before(hot_from(policy, reader.now)), Since(kept), negate(IS_ARCHIVED)])
    due = cooled, ordinary_before(kept), _audit_due(policy, reader.now)
    return Preview(*(totals(reader, query, amounts=False)[0].count for query in due))


def _audit_due(policy: Policy, now: datetime) -> Node:
    if policy.audit_days is None:
        return NOTHING
    return all_of([IS_AUDIT, REMOVABLE, negate(Since(_days_before(now, policy.audit_days)))])


def _changed(policy: Policy, wanted: PolicyChange) -> Policy:
    new = replace(policy, **{name: value for name, value in asdict(wanted).items() if value is not UNSET})
    if not new.hot_days + new.archive_days:
        raise BadInput("hot_days and archive_days are both 0, so no event would be kept.")
    return new


def _length(policy: Policy, period: str) -> float:
    days: int | None = getattr(policy, period)
    return math.inf if days is None else days


def _days_before(now: datetime, days: int) -> int:
    return max(0, to_millis(now - timedelta(days=days)))
