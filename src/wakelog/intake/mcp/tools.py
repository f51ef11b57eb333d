"""Makes a tool of a method: its signature gives the schema, and its docstring what a model reads."""

import inspect
import re
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from wakelog.access import Caller
from wakelog.model.problems import BadInput
from wakelog.storage.store import Store

_ARGUMENT = re.compile(r"^    (\w+): (.*(?:\n        .*)*)", re.MULTILINE)


class Call(NamedTuple):
    store: Store
    caller: Caller
    identify: Callable[[], Awaitable[Caller]]
    """For a call that waits, and so must notice a revocation."""


class Tool:
    def __init__(
        self,
        method: Callable[..., Any],
        run: Callable[..., Awaitable[str]] | None = None,
        *,
        read_only: bool = False,
    ) -> None:
        """`run`, or else the method itself, is called with a `Call` and the arguments."""
        self.name, self.read_only, self._run = method.__name__, read_only, run or method
        summary, _, listed = inspect.cleandoc(method.__doc__ or "").partition("Args:")
        self.description = " ".join(summary.split())
        notes = {name: " ".join(text.split()) for name, text in _ARGUMENT.findall(listed)}
        fields: list[Any] = [
            (
                one.name,
                Annotated[one.annotation, Meta(description=notes[one.name])],
                msgspec.NODEFAULT if one.default is one.empty else one.default,
            )
            for one in list(inspect.signature(method).parameters.values())[1:]
        ]
        self._arguments: type[Struct] = msgspec.defstruct(self.name, fields, forbid_unknown_fields=True)
        _, components = msgspec.json.schema_components([self._arguments])
        self.schema: dict[str, Any] = components[self.name]

    async def __call__(self, call: Call, arguments: dict[str, Any]) -> str:
        checked = checked_as(self._arguments, arguments)
        return await self._run(call, **msgspec.structs.asdict(checked))


def checked_as(kind: type[Struct], fields: dict[str, Any]) -> Any:
    """Under the limits that the HTTP API sets. Models often write numbers as text, so that passes."""
    try:
        return msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"{error}.".replace("`$.", "`")) from None


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}… ({len(text) - most:,} more characters)"
