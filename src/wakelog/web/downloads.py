from collections.abc import AsyncIterator

from litestar.response import Stream

from wakelog.web.visit import Visit

MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv", "pdf": "application/pdf"}


def attachment(filename: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{filename}"'}


def download(request: Visit, chunks: AsyncIterator[bytes], name: str, extension: str) -> Stream:
    """If the chunks fail, the connection is dropped before the last one, which every HTTP client reports."""
    filename = f"wakelog-{name}-{request.store.clock():%Y%m%dT%H%M%SZ}.{extension}"
    headers = attachment(filename) | {"X-Accel-Buffering": "no"}
    return Stream(_while_admitted(request, chunks), media_type=MEDIA_TYPES[extension], headers=headers)


async def _while_admitted(request: Visit, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    async for chunk in chunks:
        (await request.caller_now()).require("export")
        yield chunk
