from typing import Any

from litestar import Response, get
from litestar.params import FromQuery

from wakelog.access import Caller
from wakelog.storage.reader import Reader
from wakelog.web.home_sections import SECTIONS, Section
from wakelog.web.rendering import render
from wakelog.web.visit import Visit


@get("/")
async def home_page(request: Visit, only: FromQuery[str | None] = None) -> Response[str]:
    request.caller.require_member()
    sections = await request.read(_load, only)
    return render("home.html", request.caller, sections=sections, site_url=request.site_url)


def _load(reader: Reader, caller: Caller, only: str | None) -> list[tuple[Section, Any]]:
    allowed = (one for one in SECTIONS if one.permission is None or caller.can(one.permission))
    return [(one, one.load(reader, caller)) for one in allowed if only in (None, one.name)]


routes = [home_page]
