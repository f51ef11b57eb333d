"""Needs attention, as Home shows it."""

from typing import Any

from wakelog.access import Caller
from wakelog.fleet.attention.items import describe
from wakelog.fleet.attention.listing import by_kind
from wakelog.storage.reader import Reader

TOPICS = "attention approvals budgets budget_removals webhooks"
ITEMS_A_KIND = 3


def for_home(reader: Reader, caller: Caller) -> dict[str, Any]:
    """Approvals are only counted, because their queue is the next section."""
    groups = by_kind(reader, caller)
    total, approvals = sum(map(len, groups.values())), len(groups.pop("approval_pending", []))
    first = [describe(reader, caller, one) for group in groups.values() for one in group[:ITEMS_A_KIND]]
    return {"first": first, "approvals": approvals, "total": total}
