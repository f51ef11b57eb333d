"""`Agent` and `AsyncAgent`: everything that an agent reports and asks."""

from typing import Self

from wakelog.client.address import Address
from wakelog.client.blocking import Twin, blocking
from wakelog.client.client import AsyncClient
from wakelog.client.recorder import Recorder
from wakelog.client.wire import BlockingWire, Wire


class AsyncAgent(Recorder):
    """`Agent`, for asyncio. Calls that wait for the server are coroutines; `log` needs no await."""

    def __init__(self, url: str | None = None, key: str | None = None, *, _wire: Wire | None = None) -> None:
        super().__init__(Address.find(url, key))
        self._api = AsyncClient(self.address.url, self.address.key, _wire=_wire)

    async def flush(self, timeout: float = 5) -> bool:
        """Waits until the server has all that was logged. False if some of it is still in the spool."""
        return await self._api.wire.run_blocking(lambda: self._courier.settle(timeout, outwait_outage=True))

    async def close(self, timeout: float = 2) -> bool:
        """Like `flush`, but gives up at once if the server is down, and closes the connections."""
        await self._api.close()
        return await self._api.wire.run_blocking(lambda: self._courier.settle(timeout))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __repr__(self) -> str:
        return f"AsyncAgent({self.address.url!r})"


class Agent(Recorder, Twin[AsyncAgent]):
    """An agent that reports to the server at `url` (else `WAKELOG_URL`) with `key` (else `WAKELOG_KEY`)."""

    def __init__(self, url: str | None = None, key: str | None = None) -> None:
        Twin.__init__(self, AsyncAgent(url, key, _wire=BlockingWire()))
        Recorder.__init__(self, self._twin.address)

    flush = blocking(AsyncAgent.flush)
    close = blocking(AsyncAgent.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
