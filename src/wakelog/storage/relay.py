"""Carries signals between nodes that share a PostgreSQL database.

NOTIFY takes a cluster-wide lock through its commit, so it is sent apart from the change that it announces.
A signal is lost if its node dies in between, which is why every waiter also has a timeout.
"""

import asyncio
import logging
import secrets
from collections.abc import Iterable

import msgspec
import psycopg
from sqlalchemy import URL

from wakelog.storage.signals import Signal, Signals

_PAUSE_SECONDS = 0.01
_RECONNECT_SECONDS = 0.5
_NOTIFY = "SELECT pg_notify('wakelog', message) FROM unnest(%s::text[]) AS message"

logger = logging.getLogger(__name__)


class Relay:
    def __init__(self, url: URL, signals: Signals) -> None:
        self._address = url.set(drivername="postgresql").render_as_string(hide_password=False)
        self._signals = signals
        self._node = secrets.token_hex(4)
        self._unsent: set[Signal] = set()
        self._waiting = asyncio.Event()

    def publish(self, signals: Iterable[Signal]) -> None:
        self._unsent.update(signals)
        self._waiting.set()

    async def run(self) -> None:
        while True:
            try:
                async with asyncio.TaskGroup() as group:
                    group.create_task(self._listen())
                    group.create_task(self._announce())
            except* psycopg.Error as errors:
                logger.debug("Lost the other nodes: %s", errors.exceptions[0])
            await asyncio.sleep(_RECONNECT_SECONDS)

    async def _listen(self) -> None:
        async with await psycopg.AsyncConnection.connect(self._address, autocommit=True) as connection:
            await connection.execute("LISTEN wakelog")
            self._signals.wake_all()
            async for notice in connection.notifies():
                node, signal = msgspec.json.decode(notice.payload, type=tuple[str, Signal])
                if node != self._node:
                    self._signals.send([signal])

    async def _announce(self) -> None:
        async with await psycopg.AsyncConnection.connect(self._address, autocommit=True) as connection:
            await connection.execute("SET synchronous_commit = off")
            while True:
                await self._waiting.wait()
                self._waiting.clear()
                batch, self._unsent = self._unsent, set()
                messages = [msgspec.json.encode((self._node, signal)).decode() for signal in batch]
                try:
                    await connection.execute(_NOTIFY, [messages])
                except psycopg.OperationalError:
                    self.publish(batch)
                    raise
                await asyncio.sleep(_PAUSE_SECONDS)
