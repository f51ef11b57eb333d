"""Tells waiters that something changed. A signal carries no data: the waiter reads for itself."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

ANY_TOPIC = "*"


class Signal(NamedTuple):
    company: int
    topic: str
    key: str = ""


class Watch:
    def __init__(self) -> None:
        self._heard: set[Signal] = set()
        self._woken = asyncio.Event()

    def wake(self, signal: Signal) -> None:
        self._heard.add(signal)
        self._woken.set()

    async def wait(self, seconds: float) -> set[Signal]:
        """Those sent since the last wait, or none if the time ran out."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._woken.wait()
        self._woken.clear()
        heard, self._heard = self._heard, set()
        return heard


class Signals:
    def __init__(self) -> None:
        self.closing = False
        """The server is stopping: streams and long polls should end."""
        self._watches: defaultdict[Signal, set[Watch]] = defaultdict(set)
        self._callbacks: defaultdict[str, list[Callable[[], None]]] = defaultdict(list)

    @contextmanager
    def watch(self, company: int, topic: str, key: str = "") -> Iterator[Watch]:
        """Open it before reading, so that a change between the read and the wait is not missed."""
        watch, signal = Watch(), Signal(company, topic, key)
        self._watches[signal].add(watch)
        try:
            yield watch
        finally:
            self._watches[signal].discard(watch)
            if not self._watches[signal]:
                del self._watches[signal]

    def on(self, topic: str, callback: Callable[[], None]) -> None:
        """Call back for this topic in any company, before the change's own caller hears of its commit."""
        self._callbacks[topic].append(callback)

    def send(self, signals: Iterable[Signal]) -> None:
        for signal in signals:
            company, topic, _ = signal
            for callback in self._callbacks.get(topic, ()):
                callback()
            for wanted in {signal, Signal(company, topic), Signal(company, ANY_TOPIC)}:
                for watch in self._watches.get(wanted, ()):
                    watch.wake(signal)

    def wake_all(self) -> None:
        """For when signals may have been missed."""
        self.send(list(self._watches))

    def close(self) -> None:
        self.closing = True
        self.wake_all()
