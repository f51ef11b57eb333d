"""A child process that answers messages in order, so that its work does not hold the server's GIL.

It reads all that is waiting at once, which is what makes group commit, and it ends when its parent does.
"""

import asyncio
import gc
import pickle
import select
import socket
import struct
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from typing import Any
from weakref import WeakSet

from wakelog.model.problems import Unavailable
from wakelog.storage import logs

Answer = Callable[[list[Any]], Iterable[list[Any]]]
"""Takes the messages that are waiting and yields their replies, in groups. An exception is raised."""

_LENGTH = struct.Struct("!I")
_GROUP_BYTES = 8 * 1024 * 1024
# A Ctrl-C reaches the whole process group, but accepted work must finish. The parent says when to stop.
_DEAF = "from signal import *; signal(SIGINT, SIG_IGN); signal(SIGTERM, SIG_IGN)"

_children: "WeakSet[subprocess.Popen[bytes]]" = WeakSet()


class Worker:
    """`start` runs in the child and must be picklable. With `threaded`, the child is a thread."""

    def __init__(self, start: Callable[[], AbstractContextManager[Answer]], *, threaded: bool) -> None:
        self._start = start
        self._threaded = threaded
        self._link: _Link | None = None

    @property
    def backlog(self) -> int:
        return len(self._link.replies) if self._link else 0

    def wake(self) -> "_Link":
        """Start the child if it is not running."""
        if self._link is None or self._link.ended:
            self._link = _Link(self._start, self._threaded)
        return self._link

    def call(self, message: object) -> asyncio.Future[Any]:
        return self.wake().call(message)

    async def stop(self) -> None:
        """Let the child finish what it was sent, then wait for it to end."""
        if self._link is not None:
            await self._link.stop()


class _Link:
    def __init__(self, start: Callable[[], AbstractContextManager[Answer]], threaded: bool) -> None:
        self.replies: deque[asyncio.Future[Any]] = deque()
        self.ended = False
        self._unsent: list[object] = [start]
        self._stream: asyncio.StreamWriter | None = None
        self._loop = asyncio.get_running_loop()
        ours, theirs = socket.socketpair()
        self._task = self._loop.create_task(self._listen(ours, _launch(theirs, threaded)))

    def call(self, message: object) -> asyncio.Future[Any]:
        if not self._unsent:
            self._loop.call_soon(self._flush)
        self._unsent.append(message)
        self.replies.append(reply := self._loop.create_future())
        return reply

    async def stop(self) -> None:
        if not self.ended:
            with suppress(Unavailable):
                await self.call(None)
        await self._task

    def _flush(self) -> None:
        if self._unsent and self._stream is not None and not self._stream.is_closing():
            # Pickled together, which costs a quarter as much as one by one.
            messages, self._unsent = self._unsent, []
            try:
                self._stream.write(_frame(messages))
            except Exception as error:
                for waiting in [self.replies.pop() for _ in messages]:
                    if not waiting.cancelled():
                        waiting.set_exception(error)

    async def _listen(self, ours: socket.socket, wait_for_child: Callable[[], object]) -> None:
        incoming, self._stream = await asyncio.open_unix_connection(sock=ours, limit=_GROUP_BYTES)
        self._flush()
        try:
            with suppress(asyncio.IncompleteReadError, ConnectionError):
                while True:
                    (length,) = _LENGTH.unpack(await incoming.readexactly(_LENGTH.size))
                    for reply in pickle.loads(await incoming.readexactly(length)):
                        self._settle(reply)
        finally:
            self.ended = True
            self._stream.close()
            while self.replies:
                self._settle(Unavailable("A worker process stopped. Send this again.", retry_after=1))
        await asyncio.to_thread(wait_for_child)

    def _settle(self, reply: object) -> None:
        waiting = self.replies.popleft()
        if waiting.cancelled():
            return
        if isinstance(reply, BaseException):
            waiting.set_exception(reply)
        else:
            waiting.set_result(reply)


def _frame(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return _LENGTH.pack(len(data)) + data


def _launch(theirs: socket.socket, threaded: bool) -> Callable[[], object]:
    if threaded:
        thread = threading.Thread(target=_serve, args=(theirs,), daemon=True)
        thread.start()
        return thread.join
    with theirs:
        command = [sys.executable, "-P", "-c", f"{_DEAF}; import {__name__} as w; w.main({theirs.fileno()})"]
        _children.add(
            child := subprocess.Popen(command, pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL)
        )
        return child.wait


def running_children() -> list[int]:
    return [child.pid for child in _children if child.returncode is None]


def _waiting_messages(parent: socket.socket) -> list[Any]:
    """Waits for one message. None among them means that the parent has finished or died."""
    ready = select.poll()
    ready.register(parent, select.POLLIN)
    messages: list[Any] = []
    size = 0
    while not messages or (None not in messages and size < _GROUP_BYTES and ready.poll(0)):
        data = _receive(parent, _LENGTH.unpack(_receive(parent, _LENGTH.size))[0])
        messages += pickle.loads(data)
        size += len(data)
    return messages


def _receive(parent: socket.socket, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (more := parent.recv(size - len(data), socket.MSG_WAITALL)):
            raise ConnectionResetError
        data += more
    return data


def _serve(parent: socket.socket) -> None:
    with parent, suppress(ConnectionError):
        start, *messages = _waiting_messages(parent)
        with start() as answer:
            while True:
                finished = None in messages
                for replies in answer(messages[: messages.index(None)] if finished else messages):
                    parent.sendall(_frame(replies))
                if finished:
                    return
                messages = _waiting_messages(parent)


def main(descriptor: int) -> None:
    logs.configure()
    # Batches make many short-lived containers and almost no cycles.
    gc.set_threshold(50_000)
    _serve(socket.socket(fileno=descriptor))
