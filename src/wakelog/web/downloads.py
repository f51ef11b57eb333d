from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

from litestar.background_tasks import BackgroundTask
from litestar.response import Stream

from wakelog.web.visit import Visit

MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv; charset=utf-8", "pdf": "application/pdf"}


def attachment(filename: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{filename}"'}


def download(request: Visit, chunks: AsyncGenerator[bytes], name: str, extension: str) -> Stream:
    """If the chunks fail, the connection is dropped before the last one, which every HTTP client reports."""
    filename = f"wakelog-{name}-{request.store.clock():%Y%m%dT%H%M%SZ}.{extension}"
    return streamed(while_admitted(request, chunks), MEDIA_TYPES[extension], attachment(filename))


async def begun(chunks: AsyncGenerator[bytes], *ends_quietly: type[Exception]) -> AsyncGenerator[bytes]:
    """The same chunks. The first is awaited before the status is sent, so a refusal is like any other."""
    first = await anext(chunks)

    async def all_of_them() -> AsyncGenerator[bytes]:
        async with aclosing(chunks):
            yield first
            with suppress(*ends_quietly):
                async for chunk in chunks:
                    yield chunk

    return all_of_them()


def streamed(chunks: AsyncGenerator[bytes], media_type: str, headers: dict[str, str] | None = None) -> Stream:
    async def close() -> None:
        # If the client hangs up, Litestar leaves them, and all that they hold, to the garbage collector.
        await chunks.aclose()

    # As a header, because a route's own media type wins over a stream's.
    headers = {"Content-Type": media_type, "X-Accel-Buffering": "no"} | (headers or {})
    return Stream(chunks, headers=headers, background=BackgroundTask(close))


async def while_admitted(request: Visit, chunks: AsyncGenerator[bytes]) -> AsyncGenerator[bytes]:
    async with aclosing(chunks):
        async for chunk in chunks:
            (await request.caller_now()).require("export")
            yield chunk
