from collections.abc import AsyncIterator

from litestar.response import Stream

from wakelog.web.visit import Visit

MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv; charset=utf-8", "pdf": "application/pdf"}


def attachment(filename: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{filename}"'}


def download(request: Visit, chunks: AsyncIterator[bytes], name: str, extension: str) -> Stream:
    """If the chunks fail, the connection is dropped before the last one, which every HTTP client reports."""
    filename = f"wakelog-{name}-{request.store.clock():%Y%m%dT%H%M%SZ}.{extension}"
    # As a header, because a route's own media type wins over a stream's.
    headers = attachment(filename) | {"Content-Type": MEDIA_TYPES[extension], "X-Accel-Buffering": "no"}
    return Stream(_while_admitted(request, chunks), headers=headers)


async def _while_admitted(request: Visit, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    async for chunk in chunks:
        (await request.caller_now()).require("export")
        yield chunk
