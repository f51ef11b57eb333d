"""Goes through a whole result, newest first, in reads that are short and small."""

from collections.abc import AsyncIterator

from wakelog.log.search import newest
from wakelog.query.tree import Node
from wakelog.storage.reader import Reader
from wakelog.storage.segments import Place
from wakelog.storage.store import Store

_FEWEST, _MOST = 32, 8_192
_READ_BYTES = 4 * 1024 * 1024


async def scan(store: Store, company: int, query: Node, *, up_to: int) -> AsyncIterator[list[bytes]]:
    """The JSON of each match whose seq is at most `up_to`. Checks no permission and records no view.

    An event keeps its place when it is archived, so each comes once whatever moves between two reads.
    """
    limit, before = _FEWEST, None
    while True:
        found, before = await store.read(company, _read, query, limit, before, up_to)
        if found:
            yield found
        if before is None:
            return
        average = sum(map(len, found)) // len(found) if found else 1
        limit = max(_FEWEST, min(4 * limit, _MOST, _READ_BYTES // average))


def _read(
    reader: Reader, query: Node, limit: int, before: Place | None, up_to: int
) -> tuple[list[bytes], Place | None]:
    hits = newest(reader, query, limit, before)
    last = hits[-1].place if len(hits) == limit else None
    return [hit.json for hit in hits if hit.place.seq <= up_to], last
