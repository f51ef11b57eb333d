"""Sets the company up through the API, as its owner would."""

import secrets
from typing import Any

from wakelog import AsyncClient, Problem
from wakelog.cli.demo import cast, spender
from wakelog.cli.demo.past import Past
from wakelog.cli.demo.receiver import Receiver
from wakelog.model.times import system_clock

ALERTS = {"name": "Needs a person", "q": "category:budget,approval,attention"}
BUDGETS = (
    {"agent": spender.AGENT, "limit_usd": spender.BUDGET_USD, "period": "day", "action": "pause"},
    {"team": "growth", "limit_usd": 25, "period": "week", "action": "alert"},
    {"limit_usd": 400, "period": "month", "action": "alert"},
)
SIGNOFF = {"action": "archive", "q": "is:audit until:90d", "reason": "Last quarter's audit is closed."}
AUDIT_NOTE = "Reviewed last quarter's credential accesses with our auditor. Nothing was out of order."


async def post(client: AsyncClient, route: str, **body: Any) -> Any:
    return await client.request("POST", route, json=body or None)


async def invite(owner: AsyncClient, email: str) -> tuple[str, str]:
    """The colleague's id and key."""
    name, role = cast.COLLEAGUES[email]
    invited = await post(owner, "/members", email=email, name=name, role=role)
    joined = await post(
        owner, "/invitations/accept", token=invited["invitation"], password=secrets.token_hex()
    )
    return joined["id"], joined["key"]


async def create_teams(owner: AsyncClient) -> None:
    for team in dict.fromkeys(map(cast.team_of, cast.AGENTS)):
        await post(owner, "/teams", id=team, name=team.capitalize())


async def hire(owner: AsyncClient, id: str) -> str:
    """The agent's key."""
    name, team = cast.AGENTS[id]
    await post(owner, "/agents", id=id, name=name, team=team)
    key: str = (await post(owner, "/keys", name="Demo", agent=id))["key"]
    return key


async def import_history(owner: AsyncClient, people: list[str]) -> int:
    receipt = await owner.send(Past(system_clock(), people).events(), history=True)
    if receipt.rejected:
        raise Problem(f"The demo's history was refused: {receipt.rejected[0].detail}")
    return receipt.accepted


async def set_rules(owner: AsyncClient, receiver: Receiver) -> None:
    for budget in BUDGETS:
        await post(owner, "/budgets", **budget)
    await post(owner, "/agents/bookkeeper/schedules", name="Reconcile invoices", cron="*/5 * * * *")
    query = await post(owner, "/queries", **ALERTS)
    webhook = await post(owner, "/webhooks", name="The demo's terminal", url=receiver.url, query=query["id"])
    receiver.secret = webhook["secret"]
    await post(owner, "/audit/entries", note=AUDIT_NOTE)


async def tidy_up(owner: AsyncClient, manager: AsyncClient) -> None:
    """Fills the archive, and leaves a sign-off for the visitor."""
    await post(owner, "/retention/run")
    await post(manager, "/signoffs", **SIGNOFF)
