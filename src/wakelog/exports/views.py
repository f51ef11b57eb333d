"""Exports all the events that match a query, newest first, as they stood when it began."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from datetime import tzinfo
from typing import Literal, NamedTuple

from wakelog.access import Caller
from wakelog.exports import report
from wakelog.exports.allowance import Export, delivered
from wakelog.exports.spreadsheet import Spreadsheet
from wakelog.log import search
from wakelog.log.rows import last_seq
from wakelog.log.scan import scan
from wakelog.log.scope import scoped
from wakelog.query.moments import zone_named
from wakelog.query.tree import IS_AUDIT, Node, all_of
from wakelog.storage.reader import Reader
from wakelog.storage.store import Store

Format = Literal["jsonl", "csv", "pdf"]

_SAMPLE, _SAMPLE_BYTES = 2_000, 2 * 1024 * 1024


class _Plan(NamedTuple):
    query: Node
    up_to: int
    audited: bool


async def export(
    store: Store, caller: Caller, q: str, format: Format, tz: str | None
) -> AsyncGenerator[bytes]:
    caller.require_member("export", "log")
    plan = await store.read(caller.company, _plan, caller, q, format, tz)
    pages = scan(store, caller.company, plan.query, up_to=plan.up_to)
    match format:
        case "jsonl":
            chunks = _json_lines(pages)
        case "csv":
            chunks = _rows(pages, zone_named(tz))
        case "pdf":
            chunks = report.pdf(store, caller, q, plan.query, zone_named(tz), pages)
    return await delivered(store, caller, Export(format, q, plan.audited), chunks)


def _plan(reader: Reader, caller: Caller, q: str, format: Format, tz: str | None) -> _Plan:
    query = scoped(reader, caller, q, tz)
    if format == "pdf":
        report.check_size(reader, query)
    return _Plan(query, last_seq(reader), bool(search.newest(reader, all_of([query, IS_AUDIT]), 1)))


async def _json_lines(pages: AsyncIterator[list[bytes]]) -> AsyncIterator[bytes]:
    async for page in pages:
        yield b"\n".join([*page, b""])


async def _rows(pages: AsyncIterator[list[bytes]], zone: tzinfo) -> AsyncIterator[bytes]:
    first: list[bytes] = []
    async for page in pages:
        first += page
        if len(first) >= _SAMPLE or sum(map(len, first)) >= _SAMPLE_BYTES:
            break
    sheet = await asyncio.to_thread(Spreadsheet, first, zone)
    yield sheet.heading + await asyncio.to_thread(sheet.rows, first)
    async for page in pages:
        yield await asyncio.to_thread(sheet.rows, page)
