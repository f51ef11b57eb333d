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


@contextmanager
def on_signal(stop: Listener) -> Iterator[None]:
    """Leaves a signal alone if the program handles it itself."""
    taken: dict[signal.Signals, Any] = {}

    def give_back() -> None:
        while taken:
            signal.signal(*taken.popitem())

    def handle(*_: object) -> None:
        give_back()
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


def _is_default(handler: Any) -> bool:
    set_by_asyncio_run = getattr(getattr(handler, "func", None), "__module__", None) == "asyncio.runners"
    return set_by_asyncio_run or handler in (signal.SIG_DFL, signal.default_int_handler)
