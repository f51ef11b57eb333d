"""Server-sent events: the log itself, and the topics that a page should fetch again."""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from litestar import get
from litestar.params import HeaderParameter, QueryParameter
from litestar.response import Stream

from wakelog.log.changes import changed_topics
from wakelog.log.stream import Gap, Progress, follow
from wakelog.model.problems import Problem
from wakelog.web.api.parameters import Query, Zone
from wakelog.web.visit import Visit


@get("/stream", media_type="text/event-stream")
async def stream_events(
    request: Visit,
    q: Query = "",
    tz: Zone = None,
    after: Annotated[int | None, QueryParameter(ge=0, description="Default: the end of the log.")] = None,
    resumed: Annotated[int | None, HeaderParameter(name="Last-Event-ID", ge=0)] = None,
) -> Stream:
    """The matching events in `seq` order, as they are stored."""
    progress = follow(request.store, request.caller_now, q, tz, after if resumed is None else resumed)
    return await _event_stream(_messages(step) async for step in progress)


@get("/changes", media_type="text/event-stream")
async def stream_changes(request: Visit) -> Stream:
    """The name of each topic that changes. The dashboard follows this."""
    changes = changed_topics(request.store, request.caller_now)
    return await _event_stream(
        "".join([f"data: {topic}\n\n" for topic in topics]).encode() or b": open\n\n"
        async for topics in changes
    )


async def _event_stream(chunks: AsyncIterator[bytes]) -> Stream:
    # Awaited before the status is sent, so that a bad request is refused like any other.
    first = await anext(chunks)

    async def body() -> AsyncIterator[bytes]:
        yield first
        with suppress(Problem):
            async for chunk in chunks:
                yield chunk

    return Stream(body(), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


def _messages(progress: Progress) -> bytes:
    messages = [
        b'event: gap\nid: %d\ndata: {"from":%d,"to":%d}\n\n' % (one.last, *one)
        if isinstance(one, Gap)
        else b"id: %d\ndata: %b\n\n" % (one.seq, one.json)
        for one in progress.found
    ]
    # With no data this fires nothing, but a client that reconnects resumes from it.
    return b"".join(messages) or b": open\nid: %d\n\n" % progress.position


routes = [stream_events, stream_changes]
