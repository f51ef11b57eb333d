"""Requests to stop: from the program, or from the first Ctrl-C or SIGTERM. A second has its usual effect."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

Listener = Callable[[], object]


class Switch:
    """Takes no lock, so that a signal handler can flip it."""

    def __init__(self) -> None:
        self.flipped = False
        self._listeners: list[Listener] = []

    def flip(self) -> None:
        self.flipped = True
        for listener in self._listeners[:]:
            # A listener's event loop may have closed since the copy was made.
            with suppress(RuntimeError):
                listener()

    @contextmanager
    def calling(self, listener: Listener) -> Iterator[None]:
        self._listeners.append(listener)
        try:
            if self.flipped:
                listener()
            yield
        finally:
            self._listeners.remove(listener)


_signalled = Switch()
_owed: list[int] = []


@contextmanager
def on_signal(stop: Listener, *, pass_on: bool = False) -> Iterator[None]:
    """Leaves alone a signal that the program handles. `pass_on` raises it again once all have stopped."""
    taken: dict[signal.Signals, Any] = {}

    def give_back() -> None:
        while taken:
            signal.signal(*taken.popitem())

    def handle(number: int, _: object) -> None:
        give_back()
        if pass_on:
            _owed.append(number)
        _signalled.flip()
        _signalled.flipped = False

    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            if _is_default(signal.getsignal(number)):
                taken[number] = signal.signal(number, handle)
    try:
        with _signalled.calling(stop):
            yield
    finally:
        give_back()
        if _owed and not _signalled._listeners:
            signal.raise_signal(_owed.pop())


def main_task() -> object:
    """The task that `asyncio.run` was given, which only its Ctrl-C handler knows."""
    return getattr(signal.getsignal(signal.SIGINT), "keywords", {}).get("main_task")


def _is_default(handler: Any) -> bool:
    set_by_asyncio_run = "main_task" in getattr(handler, "keywords", {})
    return set_by_asyncio_run or handler in (signal.SIG_DFL, signal.default_int_handler)
