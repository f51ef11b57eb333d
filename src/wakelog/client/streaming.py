"""Follows `GET /stream` by position, so that a broken connection skips and repeats nothing."""

import logging
from collections.abc import AsyncGenerator, Iterator

import msgspec

from wakelog.client.api import Api, Params, backoff
from wakelog.model.events import Event
from wakelog.model.problems import Throttled, Unavailable

logger = logging.getLogger("wakelog")

# The server sends a comment every 15 seconds; three missed ones mean that the line is dead.
SILENCE_SECONDS = 50.0


async def follow(api: Api, params: Params, after: int | None) -> AsyncGenerator[Event, None]:
    pauses: Iterator[float] | None = None
    connected = False
    while True:
        try:
            async with api.open(
                "GET", "/stream", params={**params, "after": after}, timeout=SILENCE_SECONDS
            ) as (_, pieces):
                if pauses and not connected:
                    logger.warning("The stream is connected again.")
                connected, pauses, unfinished = True, backoff(), b""
                async for piece in pieces:
                    *messages, unfinished = (unfinished + piece.replace(b"\r", b"")).split(b"\n\n")
                    for fields in map(_fields, messages):
                        after = int(fields[b"id"]) if b"id" in fields else after
                        if fields.get(b"event") == b"gap":
                            gap = fields.get(b"data", b"").decode()
                            logger.warning("The stream skips events that have been archived: %s", gap)
                        elif fields.get(b"event", b"message") == b"message" and fields.get(b"data"):
                            yield msgspec.json.decode(fields[b"data"], type=Event)
        except (Throttled, Unavailable) as problem:
            if pauses is None:
                raise
            if connected:
                logger.warning("%s The stream will go on where it stopped.", problem.detail)
            connected = False
        await api.wire.sleep(next(pauses))


def _fields(message: bytes) -> dict[bytes, bytes]:
    lines = (line.partition(b":") for line in message.split(b"\n"))
    return {name: value.strip() for name, _, value in lines}
