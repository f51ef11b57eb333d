"""Prepared requests sent flat out. The client shares the server's cores, so it does very little."""

import asyncio
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import uvloop

from bench.connection import HOST, BadReply

CONTENT_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
OVERLOAD_PAUSE = 0.05
GIVE_UP_SECONDS = 900


def raw_request(method: str, path: str, port: int, headers: Mapping[str, str], body: bytes = b"") -> bytes:
    fields = {"Host": f"{HOST}:{port}", "Content-Type": "application/json", "Content-Length": len(body)}
    lines = [f"{method} {path} HTTP/1.1", *(f"{k}: {v}" for k, v in {**fields, **headers}.items())]
    return "\r\n".join([*lines, "", ""]).encode() + body


class Sender:
    """One connection of an asyncio client."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer

    @classmethod
    async def open(cls, port: int) -> "Sender":
        return cls(*await asyncio.open_connection(HOST, port))

    async def send(self, request: bytes) -> bytes:
        """The reply's body. A request that is refused for overload is sent again."""
        while True:
            self.writer.write(request)
            head = await self.reader.readuntil(b"\r\n\r\n")
            length = CONTENT_LENGTH.search(head)
            body = await self.reader.readexactly(int(length[1])) if length else b""
            if head.startswith(b"HTTP/1.1 2"):
                return body
            if not head.startswith(b"HTTP/1.1 503"):
                raise BadReply(f"{head.splitlines()[0]!r}: {body[:500]!r}")
            await asyncio.sleep(OVERLOAD_PAUSE)


@dataclass(frozen=True)
class Sent:
    seconds: float
    replies: list[bytes]


def post_all(
    port: int, path: str, headers: Mapping[str, str], bodies: Iterable[bytes], connections: int
) -> Sent:
    """POST every body. Each connection waits for one reply before it sends its next request."""
    requests = [raw_request("POST", path, port, headers, body) for body in bodies]
    return uvloop.run(asyncio.wait_for(_send_all(port, iter(requests), connections), GIVE_UP_SECONDS))


async def _send_all(port: int, requests: Iterator[bytes], connections: int) -> Sent:
    replies: list[bytes] = []

    async def drain(sender: Sender) -> None:
        for request in requests:
            replies.append(await sender.send(request))
        sender.writer.close()

    senders = [await Sender.open(port) for _ in range(connections)]
    started = time.perf_counter()
    await asyncio.gather(*map(drain, senders))
    return Sent(time.perf_counter() - started, replies)
