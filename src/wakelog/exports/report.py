"""Gathers a PDF report's content, and has a process of its own lay it out."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from datetime import tzinfo

from wakelog.access import Caller
from wakelog.exports.content import Content, Item, item_for
from wakelog.log.names import names_of
from wakelog.log.rows import decode_event
from wakelog.log.stats import totals
from wakelog.model.problems import TooLarge
from wakelog.query.periods import periods
from wakelog.query.tree import Node
from wakelog.storage.reader import Reader
from wakelog.storage.store import Store
from wakelog.storage.worker import Answer, Worker

MOST_EVENTS = 10_000

_AT_ONCE = 2


def check_size(reader: Reader, query: Node) -> None:
    if (count := totals(reader, query, amounts=False)[0].count) > MOST_EVENTS:
        raise TooLarge(
            f"A PDF holds at most {MOST_EVENTS:,} events, and this query finds {count:,}. "
            "Narrow it, or export it as CSV or JSONL, which have no limit."
        )


async def pdf(
    store: Store, caller: Caller, q: str, query: Node, zone: tzinfo, pages: AsyncIterator[list[bytes]]
) -> AsyncIterator[bytes]:
    stretches = periods(query)
    period = (stretches[-1].start, stretches[0].end) if stretches else None
    async with store.part(_turns):
        items: list[Item] = []
        async for page in pages:
            items += await store.read(caller.company, _items, caller, page)
        content = Content(
            caller.company_name, f"{caller.name} ({caller.id})", store.clock(), q, period, zone, items
        )
        # It ends with the report, and so gives its memory back.
        worker = Worker(_start, threaded=store.threaded)
        try:
            document: bytes = await worker.call(content)
        finally:
            store.spawn(worker.stop())
    yield document


def _turns(store: Store) -> asyncio.Semaphore:
    return asyncio.Semaphore(_AT_ONCE)


def _items(reader: Reader, caller: Caller, jsons: list[bytes]) -> list[Item]:
    events = list(map(decode_event, jsons))
    names = names_of(reader, caller, (id for event in events for id in (event.actor.id, event.agent)))
    return [item_for(event, names) for event in events]


@contextmanager
def _start() -> Iterator[Answer]:
    from wakelog.exports.pdf.layout import lay_out

    yield lambda contents: ([lay_out(content)] for content in contents)
