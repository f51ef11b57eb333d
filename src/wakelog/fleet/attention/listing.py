"""Which of the things that need attention a member may know of, the most urgent kind first."""

from typing import get_args

from wakelog.access import Caller
from wakelog.fleet.activities.visibility import is_overdue, of_visible_agents
from wakelog.fleet.alerts.webhooks import list_webhooks
from wakelog.fleet.approvals.reading import IS_PENDING
from wakelog.fleet.attention.items import describe
from wakelog.fleet.attention.troubles import Trouble, announced, current
from wakelog.fleet.money.budgets import near_their_limit
from wakelog.model.attention import Item, Kind
from wakelog.model.pages import Page
from wakelog.model.times import to_millis
from wakelog.storage.paging import page_of_list
from wakelog.storage.reader import Reader
from wakelog.storage.schema.activities import activities
from wakelog.storage.schema.approvals import approvals

KINDS: tuple[Kind, ...] = get_args(Kind)


def list_items(
    reader: Reader, caller: Caller, kind: Kind | None, limit: int, cursor: str | None
) -> Page[Item]:
    groups = by_kind(reader, caller)
    wanted = [one for name, group in groups.items() if kind in (None, name) for one in group]
    page = page_of_list(wanted, limit=limit, cursor=cursor)
    return Page([describe(reader, caller, one) for one in page.items], page.next)


def by_kind(reader: Reader, caller: Caller) -> dict[Kind, list[Trouble]]:
    """Within a kind the oldest comes first, and of budgets the fullest."""
    caller.require_member()
    groups: dict[Kind, list[Trouble]] = {kind: [] for kind in KINDS}
    for one in sorted(current(reader, announced(reader)).values(), key=lambda one: (one.since, one.id)):
        groups[one.kind].append(one)
    if caller.can("log"):
        groups["approval_pending"] = _pending_approvals(reader)
        groups["budget_near_limit"] = [
            Trouble(reader.company, "budget_near_limit", budget.id, budget.agent, 0)
            for budget in near_their_limit(reader, caller)
        ]
    visible = {kind: _visible(reader, caller, kind, group) for kind, group in groups.items() if group}
    return {kind: group for kind, group in visible.items() if group}


def _visible(reader: Reader, caller: Caller, kind: Kind, group: list[Trouble]) -> list[Trouble]:
    if kind == "activity_overdue":
        rows = of_visible_agents(reader, caller, is_overdue(reader, caller)).with_only_columns(
            activities.c.id
        )
        ids = {row.id for row in reader.all(rows)} if caller.can("activities") else set()
    elif kind == "webhook_failing":
        ids = {hook.id for hook in list_webhooks(reader, caller).items} if caller.can("manage") else set()
    else:
        allowed = kind != "retention_failing" or caller.can("manage")
        ids = {one.id for one in group if allowed and caller.sees(one.agent)}
    return [one for one in group if one.id in ids]


def _pending_approvals(reader: Reader) -> list[Trouble]:
    columns = approvals.c.id, approvals.c.agent, approvals.c.requested
    rows = reader.select(approvals, IS_PENDING).with_only_columns(*columns).order_by(approvals.c.request_seq)
    return [
        Trouble(reader.company, "approval_pending", row.id, row.agent, to_millis(row.requested))
        for row in reader.all(rows)
    ]
