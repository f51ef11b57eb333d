import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Concatenate, ParamSpec, TypeVar

from litestar import Request
from msgspec import UNSET, Struct, structs

from wakelog.access import Caller
from wakelog.access.credentials import Credentials
from wakelog.storage.reader import Reader
from wakelog.storage.store import Store
from wakelog.storage.transaction import Transaction

P = ParamSpec("P")
T = TypeVar("T")


class Visit(Request[Any, Any, Any]):
    """A request, with who makes it. A handler takes it as `request: Visit`."""

    @property
    def store(self) -> Store:
        store: Store = self.app.state.store
        return store

    @property
    def caller(self) -> Caller:
        caller: Caller = self.scope["user"]
        return caller

    @property
    def site_url(self) -> str:
        """The address by which people reach this server, for links and snippets."""
        return self.store.settings.public_url or f"{self.url.scheme}://{self.url.netloc}"

    async def json(self) -> Any:
        """Many programs write an optional field that they leave out as null. A PATCH may mean it."""
        body, declared = await super().json(), self.route_handler.parsed_data_field
        if self.method != "POST" or declared is None or not isinstance(body, dict):
            return body
        defaulted = _defaulted(declared.annotation)
        return {name: value for name, value in body.items() if value is not None or name not in defaulted}

    async def caller_now(self) -> Caller:
        """For a request that stays open, and so must notice a revocation."""
        return await self.store.part(Credentials).identify(self.scope["auth"])

    @contextmanager
    def hang_up(self) -> Iterator[asyncio.Future[None]]:
        """For a long poll: a future that is done once the client has gone."""
        hung_up = asyncio.create_task(self._until_hung_up())
        try:
            yield hung_up
        finally:
            hung_up.cancel()

    async def _until_hung_up(self) -> None:
        while (await self.receive())["type"] != "http.disconnect":
            pass

    async def read(
        self, query: Callable[Concatenate[Reader, Caller, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self.store.read(self.caller.company, query, self.caller, *args, **kwargs)

    async def write(
        self, change: Callable[Concatenate[Transaction, Caller, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self.store.write(self.caller.company, change, self.caller, *args, **kwargs)


@cache
def _defaulted(body: Any) -> set[str]:
    """The fields with a default. For those that are UNSET instead, null is a value."""
    fields = structs.fields(body) if isinstance(body, type) and issubclass(body, Struct) else ()
    return {field.encode_name for field in fields if not field.required and field.default is not UNSET}
