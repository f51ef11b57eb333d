"""Drops clients that stall. Uvicorn would wait for ever for a request's end, or for a reply to be read."""

import asyncio
import socket
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

PATIENCE_SECONDS = 60.0
FEWEST_BYTES = 16 * 1024
"""Of an unfinished request, in each such period."""
LARGEST_HEAD = 128 * 1024


class Connection(HttpToolsProtocol):
    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._received = self._outside_body = 0
        self._was_waiting = True
        self._timer: asyncio.TimerHandle = self.loop.call_later(PATIENCE_SECONDS, self._check)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        self._outside_body += len(data)
        super().data_received(data)
        if self._outside_body > LARGEST_HEAD and not self.transport.is_closing():
            self.send_400_response(f"A request's address and headers hold at most {LARGEST_HEAD >> 10} KiB.")

    def on_headers_complete(self) -> None:
        self._outside_body, self._was_waiting = 0, False
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._outside_body = 0
        super().on_body(body)

    def _check(self) -> None:
        waiting = self._waits_for_client()
        if waiting and self._was_waiting and self._received < FEWEST_BYTES:
            self.transport.abort()
        else:
            self._received, self._was_waiting = 0, waiting
            self._timer = self.loop.call_later(PATIENCE_SECONDS, self._check)

    def _waits_for_client(self) -> bool:
        if self.cycle is None or self.cycle.response_complete:
            return self.timeout_keep_alive_task is None
        return self.cycle.more_body and not self.flow.read_paused


def drop_stalled_readers(listener: socket.socket) -> None:
    """Only the kernel knows whether a client still takes bytes, however few. This needs Linux."""
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, int(2 * PATIENCE_SECONDS * 1000))
