"""Events, with the names that their sentences need."""

from collections.abc import Iterable
from typing import NamedTuple

from wakelog.access import Caller
from wakelog.log import search
from wakelog.log.sentences import names_in
from wakelog.model import limits
from wakelog.model.events import Event
from wakelog.storage.reader import Reader
from wakelog.web.explorer.sentences import Row
from wakelog.web.rendering import viewer_zone
from wakelog.web.visit import Visit


class Listed(NamedTuple):
    id: str
    name: str
    team: str | None


def roster(reader: Reader, caller: Caller) -> list[Listed]:
    """The agents that the caller may know of."""
    found = reader.sql(
        "SELECT id, name, team FROM agents WHERE company = ? ORDER BY folded_name", [reader.company]
    )
    return [Listed(*agent) for agent in found if caller.sees(agent[0])]


async def newest_rows(request: Visit, q: str, limit: int = limits.PAGE_DEFAULT) -> list[Row]:
    page = await search.search(request.store, request.caller, q, tz=viewer_zone(request).key, limit=limit)
    return await request.read(rows_for, [hit.event for hit in page.items])


def rows_for(reader: Reader, caller: Caller, events: Iterable[Event]) -> list[Row]:
    events = list(events)
    names = names_in(reader, caller, events)
    return [Row(event, names) for event in events]
