from litestar import get
from litestar.params import FromQuery

from wakelog.log.stats import Sort, stats
from wakelog.model import limits
from wakelog.model.pages import Page
from wakelog.model.stats import Dimension, Interval, Total
from wakelog.web.api.parameters import Cursor, Limit, Query, Zone
from wakelog.web.visit import Visit


@get("/stats")
async def get_stats(
    request: Visit,
    q: Query = "",
    by: FromQuery[Dimension | None] = None,
    interval: FromQuery[Interval | None] = None,
    sort: FromQuery[Sort | None] = None,
    tz: Zone = None,
    limit: Limit = limits.PAGE_DEFAULT,
    cursor: Cursor = None,
) -> Page[Total]:
    """Counts, tokens and costs of the events that match."""
    return await request.read(
        stats, q, by=by, interval=interval, tz=tz, sort=sort, limit=limit, cursor=cursor
    )


routes = [get_stats]
