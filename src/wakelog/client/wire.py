"""The only part that differs between blocking and async use: moving bytes, and waiting."""

import os
import time
import weakref
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop
    from ssl import SSLContext

    import httpx

T = TypeVar("T")
Reply = tuple["httpx.Response", AsyncIterator[bytes]]


class Wire(ABC):
    """The way to one server."""

    @abstractmethod
    def open(self, method: str, url: str, **options: Any) -> AbstractAsyncContextManager[Reply]:
        """The reply's head, and its body in pieces."""

    @abstractmethod
    async def sleep(self, seconds: float) -> None: ...

    @abstractmethod
    async def run_blocking(self, work: Callable[[], T]) -> T: ...

    @abstractmethod
    async def close(self) -> None: ...


class BlockingWire(Wire):
    def __init__(self) -> None:
        # By process: a forked child that used its parent's sockets would read its parent's replies.
        self._pools: dict[int, httpx.Client] = {}
        weakref.finalize(self, _close_pool, self._pools).atexit = False

    @asynccontextmanager
    async def open(self, method: str, url: str, **options: Any) -> AsyncIterator[Reply]:
        with self.pool(url).stream(method, url, **options) as response:
            async with aclosing(_pieces(response)) as pieces:
                yield response, pieces

    def pool(self, url: str) -> "httpx.Client":
        import httpx

        process = os.getpid()
        return self._pools.get(process) or self._pools.setdefault(process, httpx.Client(verify=_trust(url)))

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    async def run_blocking(self, work: Callable[[], T]) -> T:
        return work()

    async def close(self) -> None:
        _close_pool(self._pools)


class AsyncWire(Wire):
    def __init__(self) -> None:
        # By loop: a connection dies with the loop that opened it.
        self._pools: dict[AbstractEventLoop, tuple[httpx.AsyncClient, AsyncGenerator[Any, None]]] = {}

    @asynccontextmanager
    async def open(self, method: str, url: str, **options: Any) -> AsyncIterator[Reply]:
        import asyncio

        loop = asyncio.get_running_loop()
        if loop not in self._pools:
            lifetime = self._pool_for(loop, url)
            self._pools[loop] = (await anext(lifetime), lifetime)
        async with self._pools[loop][0].stream(method, url, **options) as response:
            yield response, response.aiter_bytes()

    async def sleep(self, seconds: float) -> None:
        import asyncio

        await asyncio.sleep(seconds)

    async def run_blocking(self, work: Callable[[], T]) -> T:
        import asyncio

        return await asyncio.to_thread(work)

    async def close(self) -> None:
        import asyncio

        if entry := self._pools.get(asyncio.get_running_loop()):
            await entry[1].aclose()

    async def _pool_for(
        self, loop: "AbstractEventLoop", url: str
    ) -> AsyncGenerator["httpx.AsyncClient", None]:
        """A generator, because a loop that shuts down closes its generators, and so this pool."""
        import httpx

        async with httpx.AsyncClient(verify=_trust(url)) as pool:
            try:
                yield pool
            finally:
                del self._pools[loop]


def _trust(url: str) -> "SSLContext":
    """Loading the root certificates is most of what a new pool costs, so plain HTTP gets none."""
    import ssl

    return _roots() if url.lower().startswith("https:") else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@cache
def _roots() -> "SSLContext":
    import httpx

    return httpx.create_ssl_context()


async def _pieces(response: "httpx.Response") -> AsyncGenerator[bytes, None]:
    for piece in response.iter_bytes():
        yield piece


def _close_pool(pools: "dict[int, httpx.Client]") -> None:
    if pool := pools.pop(os.getpid(), None):
        pool.close()
