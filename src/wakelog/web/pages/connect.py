"""The Connect page: each way in, and whether anything has come by it."""

from litestar import Response, get

from wakelog.intake.arrivals import first_arrivals
from wakelog.web.rendering import render
from wakelog.web.visit import Visit


@get("/connect")
async def connect_page(request: Visit) -> Response[str]:
    arrivals = await request.read(first_arrivals)
    return render("connect/page.html", request.caller, arrivals=arrivals, site_url=request.site_url)


routes = [connect_page]
