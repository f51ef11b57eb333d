"""Server-sent events: the log itself, and the topics that a page should fetch again."""

from collections.abc import AsyncGenerator, AsyncIterator
from typing import Annotated

from litestar import get
from litestar.params import HeaderParameter, QueryParameter
from litestar.response import Stream

from wakelog.log.changes import changed_topics
from wakelog.log.stream import Gap, Progress, follow
from wakelog.log.tail import Entry
from wakelog.model.problems import Problem
from wakelog.web.api.parameters import Query, Zone
from wakelog.web.downloads import begun, streamed
from wakelog.web.visit import Visit

_MOST_UNTOLD = 10_000


@get("/stream", media_type="text/event-stream")
async def stream_events(
    request: Visit,
    q: Query = "",
    tz: Zone = None,
    after: Annotated[int | None, QueryParameter(ge=0, description="Default: the end of the log.")] = None,
    resumed: Annotated[int | None, HeaderParameter(name="Last-Event-ID", ge=0)] = None,
) -> Stream:
    """The matching events in `seq` order, as they are stored."""
    start = after if resumed is None else resumed
    return await _event_stream(_chunks(follow(request.store, request.caller_now, q, tz, start), start))


@get("/changes", media_type="text/event-stream")
async def stream_changes(request: Visit) -> Stream:
    """The name of each topic that changes. The dashboard follows this."""
    changes = changed_topics(request.store, request.caller_now)
    return await _event_stream(
        "".join([f"data: {topic}\n\n" for topic in topics]).encode() or b": open\n\n"
        async for topics in changes
    )


async def _event_stream(chunks: AsyncGenerator[bytes]) -> Stream:
    return streamed(await begun(chunks, Problem), "text/event-stream")


async def _chunks(steps: AsyncIterator[Progress], told: int | None) -> AsyncGenerator[bytes]:
    """`told` is where the client would resume. Some clients take any blank line for the end of an event."""
    async for found, position in steps:
        if found:
            told = found[-1].last if isinstance(found[-1], Gap) else found[-1].seq
            yield b"".join(map(_message, found))
        elif told is None or position - told > _MOST_UNTOLD:
            told = position
            yield b"id: %d\n\n" % position
        else:
            yield b": open\n"


def _message(one: Entry | Gap) -> bytes:
    if isinstance(one, Gap):
        return b'event: gap\nid: %d\ndata: {"from":%d,"to":%d}\n\n' % (one.last, *one)
    return b"id: %d\ndata: %b\n\n" % (one.seq, one.json)


routes = [stream_events, stream_changes]
