"""Calls to `/api/v1`: credentials, JSON, problems, paging and patience."""

import random
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, TypeVar

import msgspec

from wakelog.client.address import API, Address
from wakelog.client.errors import Unreachable, problem_from
from wakelog.client.values import given, plain
from wakelog.client.wire import Reply, Wire
from wakelog.model import limits
from wakelog.model.events import encode
from wakelog.model.ids import new_id
from wakelog.model.pages import Page
from wakelog.model.problems import Problem, Throttled, Unavailable

T = TypeVar("T")
Params = Mapping[str, Any]

CONNECT_SECONDS = 5.0
REPLY_SECONDS = 60.0
USER_AGENT = "wakelog-python"

_INTRODUCTION = {"user-agent": USER_AGENT}
LONG_POLL_SECONDS = 25.0
LONGEST_PAUSE = 5.0

# Not the shared generator, which the program may have seeded.
_jitter = random.SystemRandom()


class Api:
    def __init__(self, address: Address, wire: Wire) -> None:
        self.address = address
        self.wire = wire

    @asynccontextmanager
    async def open(
        self,
        method: str,
        path: str,
        *,
        params: Params | None = None,
        content: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float | None = REPLY_SECONDS,
    ) -> AsyncIterator[Reply]:
        """A successful reply, its body still to be read. Anything else is raised as a `Problem`."""
        import httpx

        try:
            async with self.wire.open(
                method,
                f"{self.address.url}{API}/{path.removeprefix(API).lstrip('/')}",
                params={name: value for name, value in (params or {}).items() if value is not None} or None,
                content=content,
                headers={"authorization": f"Bearer {self.address.key}", **_INTRODUCTION, **(headers or {})},
                timeout=httpx.Timeout(timeout, connect=min(CONNECT_SECONDS, timeout or CONNECT_SECONDS)),
            ) as (response, pieces):
                if not response.is_success:
                    raise problem_from(response, await _whole(pieces))
                yield response, pieces
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise Unreachable(
                f"Cannot reach Wakelog at {self.address.url} ({error}). Is it running? Check WAKELOG_URL."
            ) from None
        except httpx.RequestError as error:
            cause = str(error) or type(error).__name__
            raise Unreachable(f"The connection to Wakelog at {self.address.url} broke ({cause}).") from None

    async def request(
        self,
        method: str,
        path: str,
        *,
        params: Params | None = None,
        json: Any = None,
        content: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        into: Any = Any,
        timeout: float | None = REPLY_SECONDS,
    ) -> Any:
        """Calls any route. Gives JSON decoded as the type `into`, text as `str`, and no body as None."""
        if json is not None:
            content, headers = encode(json), {"content-type": "application/json", **(headers or {})}
        async with self.open(
            method, path, params=params, content=content, headers=headers, timeout=timeout
        ) as (response, pieces):
            body = await _whole(pieces)
        if into is Any and "json" not in response.headers.get("content-type", ""):
            return body.decode(errors="replace") or None
        try:
            return msgspec.json.decode(body, type=into) if body or into is not Any else None
        except msgspec.DecodeError as error:
            raise Problem(f"{self.address.url} does not answer as Wakelog does ({error}).") from None

    async def items(
        self, path: str, *, params: Params | None = None, into: Any = Any, limit: int | None = None
    ) -> AsyncGenerator[Any, None]:
        """Each item of a list route, page after page. `limit` is the most to give; None or 0 means all."""
        left, cursor, size = limit or float("inf"), None, limit or limits.PAGE_DEFAULT
        while left > 0:
            paging = {"limit": min(size, left, limits.PAGE_MOST), "cursor": cursor}
            page = await self.request("GET", path, params={**(params or {}), **paging}, into=Page[into])
            for item in page.items:
                yield item
            if page.next is None:
                return
            left, cursor, size = left - len(page.items), page.next, limits.PAGE_MOST

    async def patiently(self, call: Callable[[], Awaitable[T]], seconds: float, *, repeatable: bool) -> T:
        """Waits out overload for up to `seconds`, and an outage too if the call is safe to repeat."""
        deadline, pauses = time.monotonic() + seconds, backoff()
        while True:
            try:
                return await call()
            except (Throttled, Unavailable) as problem:
                pause = problem.retry_after or next(pauses)
                unsafe = isinstance(problem, Unreachable) and not repeatable
                if unsafe or time.monotonic() + pause > deadline:
                    raise
            await self.wire.sleep(pause)

    async def create(self, path: str, fields: Mapping[str, Any], into: type[T], patience: float) -> T:
        """A POST under an id, which makes it safe to repeat through a short outage."""
        body = plain(given(**{**fields, "id": fields.get("id") or new_id()}))
        post = partial(
            self.request, "POST", path, json=body, into=into, timeout=max(patience, CONNECT_SECONDS)
        )
        created: T = await self.patiently(post, patience, repeatable=True)
        return created


def backoff() -> Iterator[float]:
    """Growing pauses, spread out so that a fleet does not come back all at once."""
    pause = 0.1
    while True:
        yield pause * _jitter.uniform(0.5, 1)
        pause = min(pause * 2, LONGEST_PAUSE)


async def _whole(pieces: AsyncIterator[bytes]) -> bytes:
    return b"".join([piece async for piece in pieces])
