"""`Client` and `AsyncClient`: read the log, send events in bulk, and call any other route."""

import os
from collections.abc import AsyncGenerator, Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, Self

from wakelog.client import sending, streaming
from wakelog.client.address import Address, segment
from wakelog.client.api import Api, Params
from wakelog.client.blocking import Twin, blocking, iterating
from wakelog.client.wire import AsyncWire, BlockingWire, Wire
from wakelog.model.events import Details, Event, Receipt, encode
from wakelog.model.ids import new_id
from wakelog.model.stats import Dimension, Interval, Total

Progress = Callable[[int], object]


class AsyncClient(Api):
    """`Client`, for asyncio."""

    def __init__(self, url: str | None = None, key: str | None = None, *, _wire: Wire | None = None) -> None:
        super().__init__(Address.find(url, key), _wire or AsyncWire())

    def search(
        self, q: str = "", *, tz: str | None = None, limit: int | None = None
    ) -> AsyncGenerator[Event, None]:
        """The events that match, newest first: all of them, unless `limit` is given."""
        return self.items("/events", params={"q": q, "tz": tz}, into=Event, limit=limit)

    async def event(self, id: str) -> Event:
        event: Event = await self.request("GET", f"/events/{segment(id)}", into=Event)
        return event

    async def stats(
        self,
        q: str = "",
        *,
        by: Dimension | None = None,
        interval: Interval | None = None,
        sort: Literal["cost"] | None = None,
        tz: str | None = None,
        limit: int | None = None,
    ) -> list[Total]:
        """Counts, tokens and spend of the events that match."""
        params = {"q": q, "by": by, "interval": interval, "sort": sort, "tz": tz}
        return [total async for total in self.items("/stats", params=params, into=Total, limit=limit)]

    def stream(
        self, q: str = "", *, after: int | None = None, tz: str | None = None
    ) -> AsyncGenerator[Event, None]:
        """The events that match, from now on or `after` a seq. Once connected, it outlasts outages."""
        return streaming.follow(self, {"q": q, "tz": tz}, after)

    async def send(
        self,
        events: Iterable[Details | Mapping[str, Any]] | bytes,
        *,
        history: bool = False,
        batch: str | None = None,
        repeatable: bool = False,
        patience: float = 120,
    ) -> Receipt:
        """Stores events now, waiting out overload for up to `patience` seconds a request.

        Any number of events can be given. Bytes are JSON Lines, and go as one request.
        `history` imports them: they then set off no budget, webhook or inbox item. Calls that name
        the same `batch` are one import. `repeatable` says that all have ids, so an outage is waited out too.
        """
        bodies: Iterable[bytes]
        if isinstance(events, bytes):
            bodies = [events]
        elif isinstance(events, Mapping | str):
            raise TypeError("send() takes a list of events, or JSON Lines as bytes.")
        else:
            bodies = map(b"\n".join, sending.batches(map(encode, events)))
        params = {"import": True, "batch": batch or new_id()} if history else {}
        return await sending.post_batches(self, bodies, params, patience=patience, repeatable=repeatable)

    async def export(
        self,
        q: str,
        format: Literal["jsonl", "csv", "pdf"],
        path: str | os.PathLike[str],
        *,
        tz: str | None = None,
        progress: Progress | None = None,
    ) -> int:
        """Saves all the events that match, and gives the file's size."""
        return await self.download(
            "/export", path, params={"q": q, "format": format, "tz": tz}, progress=progress
        )

    async def download(
        self,
        route: str,
        path: str | os.PathLike[str],
        *,
        params: Params | None = None,
        progress: Progress | None = None,
    ) -> int:
        """Saves a route's reply. The file appears only once it is whole; `progress` gets the bytes so far."""
        target = Path(path)
        partial = target.with_name(f".{target.name}.{new_id()[-8:]}.part")
        try:
            with partial.open("xb") as file:
                async with self.open("GET", route, params=params, timeout=600) as (_, pieces):
                    async for piece in pieces:
                        file.write(piece)
                        if progress:
                            progress(file.tell())
                size = file.tell()
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
        return size

    async def close(self) -> None:
        await self.wire.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __repr__(self) -> str:
        return f"AsyncClient({self.address.url!r})"


class Client(Twin[AsyncClient]):
    """Talks to the server at `url` (else `WAKELOG_URL`) with any kind of `key` (else `WAKELOG_KEY`)."""

    def __init__(self, url: str | None = None, key: str | None = None) -> None:
        super().__init__(AsyncClient(url, key, _wire=BlockingWire()))
        self.address = self._twin.address

    search = iterating(AsyncClient.search)
    event = blocking(AsyncClient.event)
    stats = blocking(AsyncClient.stats)
    stream = iterating(AsyncClient.stream)
    send = blocking(AsyncClient.send)
    export = blocking(AsyncClient.export)
    download = blocking(AsyncClient.download)
    request = blocking(AsyncClient.request)
    items = iterating(AsyncClient.items)
    close = blocking(AsyncClient.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
