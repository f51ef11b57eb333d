"""What every export has in common: the rate limit, the audit entry, and an end that cannot be mistaken."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from wakelog.access import Caller
from wakelog.access.throttle import Action, forgive, throttle
from wakelog.model.problems import Unavailable
from wakelog.storage.store import Store
from wakelog.storage.transaction import Transaction

BROKEN = b"\nTHE EXPORT FAILED HERE. THIS FILE IS INCOMPLETE.\n"

_HELD_BACK = 3


class Export(NamedTuple):
    format: str
    q: str
    audited: bool
    """It holds audit entries."""


def record_export(tx: Transaction, caller: Caller, format: str, q: str) -> None:
    tx.record("audit.exported", caller.actor, payload={"format": format, "query": q})


async def delivered(
    store: Store, caller: Caller, export: Export, chunks: AsyncIterator[bytes]
) -> AsyncGenerator[bytes]:
    """The same bytes. The first are read before this returns, so that an early failure is a plain refusal."""
    body = _body(store, caller, export, chunks)
    await anext(body)
    return body


async def _body(
    store: Store, caller: Caller, export: Export, chunks: AsyncIterator[bytes]
) -> AsyncGenerator[bytes]:
    await store.write(caller.company, _begin, caller, export, store.settings.export_interval)
    try:
        unsent = await anext(chunks, b"")
        yield b""
        try:
            async for chunk in chunks:
                # Even if the server dies, what arrived then ends in half a line.
                yield unsent[:-_HELD_BACK]
                unsent = unsent[-_HELD_BACK:] + chunk
        except Exception:
            yield unsent[:-_HELD_BACK] + BROKEN
            raise
        yield unsent
        # This send waits for the last to leave, and the pause lets word of a lost client arrive.
        yield b""
        await asyncio.sleep(0)
    except Exception:
        await _give_back(store, caller)
        raise
    except (asyncio.CancelledError, GeneratorExit):
        store.spawn(_give_back(store, caller))
        raise


def _begin(tx: Transaction, caller: Caller, export: Export, interval: int) -> None:
    if interval:
        refusal = f"Each person can export once in {interval} s."
        throttle(tx, _action(caller), timedelta(seconds=interval), refusal)
    if export.audited:
        record_export(tx, caller, export.format, export.q)


async def _give_back(store: Store, caller: Caller) -> None:
    with suppress(Unavailable):
        await store.write(caller.company, forgive, _action(caller))


def _action(caller: Caller) -> Action:
    return "export", caller.id
