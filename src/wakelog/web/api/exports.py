from litestar import get
from litestar.params import FromQuery
from litestar.response import Stream

from wakelog.exports.views import Format, export
from wakelog.web.api.parameters import Query, Zone
from wakelog.web.downloads import download
from wakelog.web.visit import Visit


@get("/export", media_type="application/x-ndjson")
async def export_events(
    request: Visit, q: Query = "", format: FromQuery[Format] = "jsonl", tz: Zone = None
) -> Stream:
    """All the matching events as one file, newest first. Each member may export once a minute."""
    return download(request, await export(request.store, request.caller, q, format, tz), "events", format)


routes = [export_events]
