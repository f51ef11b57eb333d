from litestar import delete, get, post
from litestar.params import FromPath, JSONBody

from wakelog.fleet.inbox import schedules
from wakelog.model import limits
from wakelog.model.agents import NewSchedule, Schedule
from wakelog.model.pages import Page
from wakelog.web.api.parameters import Cursor, Limit
from wakelog.web.visit import Visit


@post("/agents/{id:str}/schedules")
async def create_schedule(request: Visit, id: FromPath[str], data: JSONBody[NewSchedule]) -> Schedule:
    """Wake an agent on a cron schedule, read in a time zone."""
    return await request.write(schedules.create, id, data)


@get("/agents/{id:str}/schedules")
async def list_schedules(
    request: Visit, id: FromPath[str], limit: Limit = limits.PAGE_DEFAULT, cursor: Cursor = None
) -> Page[Schedule]:
    """An agent's schedules."""
    return await request.read(schedules.list_schedules, id, limit=limit, cursor=cursor)


@delete("/agents/{id:str}/schedules/{schedule:str}")
async def delete_schedule(request: Visit, id: FromPath[str], schedule: FromPath[str]) -> None:
    """Delete a schedule, and its firing that still waits in the inbox."""
    await request.write(schedules.delete, id, schedule)


routes = [create_schedule, list_schedules, delete_schedule]
