from typing import Annotated

from litestar import get, post
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter

from wakelog.fleet.activities import reading, reporting, requests
from wakelog.model import limits
from wakelog.model.activities import (
    Activity,
    ActivityWithHistory,
    Cancellation,
    Entry,
    NewActivity,
    PrivateActivity,
    Update,
)
from wakelog.model.pages import Page
from wakelog.web.api.parameters import Cursor, Limit
from wakelog.web.visit import Visit

Statuses = Annotated[
    str | None, QueryParameter(description="Statuses with commas between, `open` or `finished`.")
]


@post("/activities")
async def open_activity(request: Visit, data: JSONBody[NewActivity]) -> Activity:
    """Open an activity, with an agent's key."""
    return await request.write(reporting.open_activity, data)


@get("/activities")
async def list_activities(
    request: Visit,
    agent: FromQuery[str | None] = None,
    status: Statuses = None,
    overdue: FromQuery[bool] = False,
    conversation: FromQuery[str | None] = None,
    parent: FromQuery[str | None] = None,
    limit: Limit = limits.PAGE_DEFAULT,
    cursor: Cursor = None,
) -> Page[Activity | PrivateActivity]:
    """Activities, newest first."""
    return await request.read(
        reading.list_activities,
        agent=agent,
        status=status,
        overdue=overdue,
        conversation=conversation,
        parent=parent,
        limit=limit,
        cursor=cursor,
    )


@get("/activities/{id:str}")
async def get_activity(request: Visit, id: FromPath[str]) -> ActivityWithHistory | PrivateActivity:
    """One activity, with its history."""
    return await request.read(reading.get_activity, id)


@post("/activities/{id:str}/updates")
async def update_activity(request: Visit, id: FromPath[str], data: JSONBody[Update]) -> Activity:
    """Report progress, wait, resume or finish, with the agent's key."""
    return await request.write(reporting.update_activity, id, data)


@get("/activities/{id:str}/updates")
async def list_history(
    request: Visit, id: FromPath[str], limit: Limit = limits.PAGE_DEFAULT, cursor: Cursor = None
) -> Page[Entry]:
    """An activity's whole history, newest first."""
    return await request.read(reading.list_history, id, limit=limit, cursor=cursor)


@post("/activities/{id:str}/refresh", status_code=200)
async def refresh_activity(request: Visit, id: FromPath[str]) -> Activity:
    """Ask the agent for an update."""
    return await request.write(requests.request_refresh, id)


@post("/activities/{id:str}/cancel", status_code=200)
async def cancel_activity(
    request: Visit, id: FromPath[str], data: JSONBody[Cancellation]
) -> Activity | PrivateActivity:
    """Cancel an activity over the agent's head."""
    return await request.write(requests.cancel, id, data.reason)


routes = [
    open_activity,
    list_activities,
    get_activity,
    update_activity,
    list_history,
    refresh_activity,
    cancel_activity,
]
