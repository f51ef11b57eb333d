"""Which agents a budget covers, and the holds that follow from that."""

from wakelog.storage.transaction import Transaction

COMPANY = "company:"


def scopes_of(agent: str | None, team: str | None) -> list[str]:
    """The narrowest first, and the company's last."""
    return [*([f"agent:{agent}"] if agent else ()), *([f"team:{team}"] if team else ()), COMPANY]


def agent_and_team(scope: str) -> tuple[str | None, str | None]:
    kind, _, id = scope.partition(":")
    return id if kind == "agent" else None, id if kind == "team" else None


def enforce(tx: Transaction) -> None:
    tx.signal("agents")
