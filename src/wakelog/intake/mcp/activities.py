"""The activity tools that the framework adapters have, run within the server."""

from datetime import datetime
from functools import partial
from typing import Any

from wakelog.access import Caller
from wakelog.fleet.activities import reading, reporting
from wakelog.intake.mcp.tools import Call, Tool, checked_as
from wakelog.integrations.activity_tools import ActivityTools
from wakelog.model import limits
from wakelog.model.activities import Activity, NewActivity, Update
from wakelog.model.problems import BadInput
from wakelog.storage.transaction import Transaction


class ServerDesk:
    def __init__(self, tx: Transaction, agent: Caller) -> None:
        self._tx, self._agent = tx, agent

    def now(self) -> datetime:
        return self._tx.now

    def open(self, title: str, resource_url: str | None) -> Activity:
        new = checked_as(NewActivity, {"title": title, "resource_url": resource_url})
        return reporting.open_activity(self._tx, self._agent, new)

    def update(self, id: str, **update: Any) -> Activity:
        return reporting.update_activity(self._tx, self._agent, id, checked_as(Update, update))

    def still_open(self) -> list[Activity]:
        page = reading.list_activities(self._tx, self._agent, status="open", limit=limits.PAGE_MOST)
        return [one for one in page.items if isinstance(one, Activity)]


def _use(tx: Transaction, agent: Caller, tool: str, arguments: dict[str, Any]) -> str:
    try:
        return str(getattr(ActivityTools(ServerDesk(tx, agent)), tool)(**arguments))
    except OverflowError:
        raise BadInput("check_in_minutes is more than 48 hours.") from None


async def _run(tool: str, call: Call, /, **arguments: Any) -> str:
    return await call.store.write(call.caller.company, _use, call.caller, tool, arguments)


TOOLS = [
    Tool(method, partial(_run, method.__name__), read_only=method is ActivityTools.list_activities)
    for method in (
        ActivityTools.open_activity,
        ActivityTools.update_activity,
        ActivityTools.close_activity,
        ActivityTools.list_activities,
    )
]
