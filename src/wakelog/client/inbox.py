"""The agent's inbox: taking items, keeping them while they are handled, and acknowledging them."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from wakelog.client.api import Api
from wakelog.client.blocking import finish
from wakelog.model.inbox import LEASE_SECONDS, Item
from wakelog.model.pages import Page
from wakelog.model.problems import Problem

SHORT_SECONDS = 2.0
RENEW_SECONDS = LEASE_SECONDS / 4


async def take(api: Api, *, limit: int, wait: float = 0, kind: str | None = None) -> list[Item]:
    params = {"wait": wait, "limit": limit, "kind": kind}
    timeout = wait * 1.5 + SHORT_SECONDS
    page: Page[Item] = await api.request("GET", "/inbox", params=params, into=Page[Item], timeout=timeout)
    return page.items


async def acknowledge(api: Api, ids: Sequence[str]) -> None:
    if ids:
        await api.request("POST", "/inbox/ack", json={"ids": ids}, timeout=SHORT_SECONDS)


async def release(api: Api, ids: Sequence[str]) -> None:
    """Gives items back unhandled. They keep their place."""
    if ids:
        await api.request("POST", "/inbox/release", json={"ids": ids}, timeout=SHORT_SECONDS)


async def extend(api: Api, item: Item) -> None:
    await api.request("POST", "/inbox/extend", json={"ids": [item.id]}, timeout=LEASE_SECONDS / 4)


@contextmanager
def keeping(blocking_api: Api, item: Item) -> Iterator[None]:
    """Renews the lease from a thread, because a handler may block its own thread or event loop."""
    over = threading.Event()

    def renew() -> None:
        while not over.wait(RENEW_SECONDS):
            with suppress(Problem):
                finish(extend(blocking_api, item))

    threading.Thread(target=renew, name="wakelog-lease", daemon=True).start()
    try:
        yield
    finally:
        over.set()
