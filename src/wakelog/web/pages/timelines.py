"""The page for a task and for a run."""

from litestar import Response, get
from litestar.params import FromPath

from wakelog.web.rendering import render, viewer_zone
from wakelog.web.timeline.branches import tool_calls
from wakelog.web.timeline.family import Work, gather
from wakelog.web.timeline.story import tell
from wakelog.web.visit import Visit


@get("/tasks/{id:str}")
async def task_page(request: Visit, id: FromPath[str]) -> Response[str]:
    return await _timeline(request, Work("task", id))


@get("/runs/{id:str}")
async def run_page(request: Visit, id: FromPath[str]) -> Response[str]:
    return await _timeline(request, Work("run", id))


async def _timeline(request: Visit, work: Work) -> Response[str]:
    request.caller.require_member("log")
    story = await request.read(tell, await gather(request, work))
    return render(
        "timeline.html", request.caller, story=story, zone=viewer_zone(request), tool_calls=tool_calls
    )


routes = [task_page, run_page]
