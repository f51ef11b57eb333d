"""The frame of an agent's page. A tab's template extends `agents/agent.html` and fills its `tab` block."""

from typing import Any

from litestar import Response

from wakelog.fleet.agents import teams
from wakelog.model.agents import AgentRecord
from wakelog.web.navigation import Entry
from wakelog.web.rendering import render, url
from wakelog.web.visit import Visit

TABS = [
    Entry("Timeline", ""),
    Entry("Activities", "/activities", "activities"),
    Entry("Activity log", "/log", "log"),
    Entry("Settings", "/settings", "manage"),
]


async def render_tab(
    request: Visit, agent: AgentRecord, label: str, template: str, /, **context: Any
) -> Response[str]:
    """`agent` comes from `roster.get_agent`, which checks that the caller may know of it."""
    caller = request.caller
    caller.require_member()
    offered = (tab for tab in TABS if tab.permission is None or caller.can(tab.permission))
    tabs = [(tab.label, url("/agents", agent.id) + tab.path) for tab in offered]
    names = await request.read(teams.names)
    return render(template, caller, agent=agent, teams=names, agent_tabs=tabs, agent_tab=label, **context)
