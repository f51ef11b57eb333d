"""Reads a request's body, compressed or not, and stops at the limit."""

import asyncio
import gzip
import io
import zlib
from collections.abc import Mapping
from typing import Any

from litestar.types import Receive

from wakelog.model import limits
from wakelog.model.problems import BadInput, TooLarge


async def read_body(headers: Mapping[str, str], receive: Receive) -> bytes:
    _check_size(int(headers.get("content-length", 0)))
    chunks, size, more = [], 0, True
    while more:
        message: Any = await receive()
        if message["type"] != "http.request":
            raise BadInput("The request was cut off.")
        chunks.append(message["body"])
        _check_size(size := size + len(message["body"]))
        more = message["more_body"]
    body = b"".join(chunks)
    if (encoding := headers.get("content-encoding", "identity").lower()) != "identity":
        body = await asyncio.to_thread(_expand, body, encoding)
        _check_size(len(body))
    return body


def _expand(body: bytes, encoding: str) -> bytes:
    try:
        if encoding == "gzip":
            return gzip.GzipFile(fileobj=io.BytesIO(body)).read(limits.REQUEST_BYTES + 1)
        if encoding == "deflate":
            inflater = zlib.decompressobj()
            expanded = inflater.decompress(body, limits.REQUEST_BYTES + 1)
            if inflater.eof or len(expanded) > limits.REQUEST_BYTES:
                return expanded
            raise EOFError("it ends early")
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(f"The body is not valid {encoding}: {error}.") from None
    raise BadInput(f"Content-Encoding must be gzip or deflate, not {encoding[:40]!r}.")


def _check_size(size: int) -> None:
    if size > limits.REQUEST_BYTES:
        raise TooLarge(
            f"A request holds at most {limits.REQUEST_BYTES >> 20} MiB, measured after decompression."
        )
