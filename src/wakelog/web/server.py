"""Runs a node: the store, the background work and the HTTP server."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from typing import Any

import uvicorn

from wakelog import rules
from wakelog.model.problems import Unavailable
from wakelog.model.times import Clock, system_clock
from wakelog.storage.settings import Settings
from wakelog.storage.store import Store, claim_folder, open_store
from wakelog.storage.sweeper import sweep_forever
from wakelog.web.connections import Connection, drop_stalled_readers

_GRACE_SECONDS = 10


class _Uvicorn(uvicorn.Server):
    def capture_signals(self) -> Any:
        # It would raise the signal again before the store has closed.
        return nullcontext()


@asynccontextmanager
async def running(
    settings: Settings, listener: socket.socket, clock: Clock = system_clock, *, threaded: bool = False
) -> AsyncIterator[Store]:
    """Serves until the block ends, then finishes what it had accepted."""
    with listener, claim_folder(settings):
        async with open_store(settings, rules.RULES, clock, threaded=threaded) as store:
            # Imported only now, so that the writer process starts meanwhile.
            from wakelog.web.app import create_app
            from wakelog.web.front import Front

            config = uvicorn.Config(
                Front(create_app(store), store),
                interface="asgi3",
                http=Connection,
                ws="none",
                lifespan="off",
                log_config=None,
                # Addresses hold queries and one-time links.
                access_log=False,
                server_header=False,
                forwarded_allow_ips=list(settings.trusted_proxies),
                timeout_keep_alive=75,
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
            server = _Uvicorn(config)
            store.spawn(sweep_forever(store, rules.DEADLINES))
            for service in rules.SERVICES:
                store.spawn(service(store))
            serving = asyncio.create_task(server.serve([listener]))
            try:
                yield store
            finally:
                store.signals.close()
                server.should_exit = True
                await serving


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Unavailable(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    drop_stalled_readers(listener)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
