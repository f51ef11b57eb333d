"""A trouble in words, with what this member can do about it."""

from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from wakelog.access import Caller
from wakelog.access.agents import visible_agent
from wakelog.fleet.activities import visibility
from wakelog.fleet.activities.requests import why_no_refresh
from wakelog.fleet.alerts import webhooks
from wakelog.fleet.approvals import reading as approvals
from wakelog.fleet.attention.troubles import Trouble
from wakelog.fleet.money import budgets
from wakelog.log.retention_status import retention_status
from wakelog.log.search import newest_hot
from wakelog.log.sentences import Told
from wakelog.model.attention import Action, Item, Kind
from wakelog.model.formats import duration, money, plural
from wakelog.model.times import from_millis, timestamp, to_millis
from wakelog.query.tree import IS_AUDIT, Field, Node, OfAgent, Since, all_of, negate
from wakelog.storage.reader import Reader
from wakelog.storage.schema.agents import teams


class Words(NamedTuple):
    title: str
    reason: str
    page: str
    action: Action | None = None


def describe(reader: Reader, caller: Caller, trouble: Trouble) -> Item:
    return Item(
        kind=trouble.kind,
        id=trouble.id,
        agent=trouble.agent,
        since=timestamp(from_millis(trouble.since)) if trouble.since else None,
        **_WORDS[trouble.kind](reader, caller, trouble)._asdict(),
    )


def _error(reader: Reader, caller: Caller, trouble: Trouble) -> Words:
    # An audit entry is left out, because showing it would be a view of the trail.
    its_error: list[Node] = [
        OfAgent(trouble.id),
        Field("type", "lifecycle.error"),
        Since(trouble.since),
        negate(IS_AUDIT),
    ]
    hits = newest_hot(reader, all_of(its_error), 1) if caller.can("log") else []
    cause = Told(hits[0].event, {}).aside if hits else ""
    return _of_agent(
        reader, caller, trouble, "is in error", cause or "Its last wake ended in an error.", "start"
    )


def _silent(reader: Reader, caller: Caller, trouble: Trouble) -> Words:
    reason = f"It has reported nothing for {_age(reader, trouble)}, and has not gone to sleep."
    return _of_agent(reader, caller, trouble, "is awake but silent", reason, "stop")


def _looping(reader: Reader, caller: Caller, trouble: Trouble) -> Words:
    reason = f"It has woken again and again for {_age(reader, trouble)} without doing any work."
    return _of_agent(reader, caller, trouble, "is waking in a loop", reason, "pause")


def _of_agent(reader: Reader, caller: Caller, trouble: Trouble, state: str, reason: str, order: str) -> Words:
    page = _path("/agents", trouble.id)
    action = Action(order.capitalize(), f"{page}/{order}") if caller.can("manage") else None
    return Words(f"{visible_agent(reader, caller, trouble.id).name} {state}", reason, page, action)


def _overdue(reader: Reader, caller: Caller, trouble: Trouble) -> Words:
    activity, page = visibility.find(reader, caller, trouble.id), _path("/activities", trouble.id)
    agent = visible_agent(reader, caller, activity.agent)
    reason = f"{agent.name} should have reviewed it {_age(reader, trouble)} ago."
    can_ask = not activity.refresh_pending and why_no_refresh(caller, agent) is None
    action = Action("Ask for an update", f"{page}/refresh") if can_ask else None
    return Words(f"Overdue: {activity.title}", reason, page, action)


def _approval(reader: Reader, caller: Caller, trouble: Trouble) -> Words:
    approval = approvals.get(reader, caller, trouble.id)
    title = f"{visible_agent(reader, caller, approval.agent).name} waits for approval"
    return Words(title, approval.title, _path("/approvals", trouble.id))


def _budget(reader: Reader, caller: Caller, trouble: Trouble) -> Words:
    budget, spender = budgets.get(reader, caller, trouble.id), "The company"
    if budget.agent:
        spender = visible_agent(reader, caller, budget.agent).name
    elif budget.team:
        spender = f"The team {team.name if (team := reader.find(teams, budget.team)) else budget.team}"
    state = "is nearing" if budget.share < 1 else "has used up"
    reason = f"{money(budget.spent_usd)} of {money(budget.allowance)} is spent for the {budget.period}."
    held = f" It is {budget.hold} until a top-up or the next {budget.period}." if budget.hold else ""
    return Words(f"{spender} {state} its budget", reason + held, _path("/spend/budgets", trouble.id))


def _retention(reader: Reader, caller: Caller, trouble: Trouble) -> Words:
    reason = retention_status(reader).failure or "Its last run failed."
    return Words("Retention is failing", reason, "/settings/compliance", Action("Run now", "/retention/run"))


def _webhook(reader: Reader, caller: Caller, trouble: Trouble) -> Words:
    hook = webhooks.get(reader, caller, trouble.id)
    reason = f"{hook.error} {plural(hook.failures, 'try has', 'tries have')} failed."
    action = Action("Retry now", f"{_path('/webhooks', hook.id)}/retry")
    return Words(f"The webhook {hook.name} is failing", reason, _path("/settings/alerts", hook.id), action)


def _age(reader: Reader, trouble: Trouble) -> str:
    """In whole minutes, because a page shows it for longer than a second."""
    return duration(max((to_millis(reader.now) - trouble.since) // 60_000, 1) * 60_000)


def _path(collection: str, id: str) -> str:
    return f"{collection}/{quote(id, safe='')}"


_WORDS: dict[Kind, Callable[[Reader, Caller, Trouble], Words]] = {
    "agent_error": _error,
    "agent_looping": _looping,
    "agent_silent": _silent,
    "retention_failing": _retention,
    "webhook_failing": _webhook,
    "budget_near_limit": _budget,
    "activity_overdue": _overdue,
    "approval_pending": _approval,
}
