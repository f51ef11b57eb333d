from typing import Annotated

from litestar import get, patch, post
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter

from wakelog.fleet.agents import orders, roster, staffing
from wakelog.model import limits
from wakelog.model.agents import AgentChanges, AgentRecord, HiredAgent, NewAgent, Status
from wakelog.model.pages import Page
from wakelog.web.api.parameters import Cursor, Limit
from wakelog.web.visit import Visit


@post("/agents")
async def hire_agent(request: Visit, data: JSONBody[NewAgent]) -> HiredAgent:
    """Add an agent. It is stopped until it is started or first makes contact."""
    return await request.write(staffing.hire, data)


@get("/agents")
async def list_agents(
    request: Visit,
    search: Annotated[
        str, QueryParameter(max_length=limits.NAME_LENGTH, description="Part of a name, an id or a team.")
    ] = "",
    team: FromQuery[str | None] = None,
    status: FromQuery[Status | None] = None,
    retired: Annotated[bool | None, QueryParameter(description="Default: both kinds.")] = None,
    limit: Limit = limits.PAGE_DEFAULT,
    cursor: Cursor = None,
) -> Page[AgentRecord]:
    """The agents, by name."""
    return await request.read(
        roster.list_agents,
        search=search,
        team=team,
        status=status,
        retired=retired,
        limit=limit,
        cursor=cursor,
    )


@get("/agents/{id:str}")
async def get_agent(request: Visit, id: FromPath[str]) -> AgentRecord:
    """One agent. An agent's key opens its own."""
    return await request.read(roster.get_agent, id)


@patch("/agents/{id:str}")
async def change_agent(request: Visit, id: FromPath[str], data: JSONBody[AgentChanges]) -> AgentRecord:
    """Rename or move an agent, or set its capabilities or its policy."""
    return await request.write(staffing.change, id, data)


@post("/agents/{id:str}/start", status_code=200)
async def start_agent(request: Visit, id: FromPath[str]) -> AgentRecord:
    """Start an agent, and queue its `initial` trigger."""
    return await request.write(orders.start, id)


@post("/agents/{id:str}/stop", status_code=200)
async def stop_agent(request: Visit, id: FromPath[str]) -> AgentRecord:
    """Stop an agent. It takes no triggers until it is started."""
    return await request.write(orders.stop, id)


@post("/agents/{id:str}/pause", status_code=200)
async def pause_agent(request: Visit, id: FromPath[str]) -> AgentRecord:
    """Pause an agent. Its triggers queue."""
    return await request.write(orders.pause, id)


@post("/agents/{id:str}/unpause", status_code=200)
async def unpause_agent(request: Visit, id: FromPath[str]) -> AgentRecord:
    """Let a paused agent take its queued triggers."""
    return await request.write(orders.unpause, id)


@post("/agents/{id:str}/retire", status_code=200)
async def retire_agent(request: Visit, id: FromPath[str]) -> AgentRecord:
    """Retire an agent for good. Its keys are revoked and its history stays."""
    return await request.write(staffing.retire, id)


routes = [
    hire_agent, list_agents, get_agent, change_agent,
    start_agent, stop_agent, pause_agent, unpause_agent, retire_agent,
]  # fmt: skip
