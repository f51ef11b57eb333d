"""Coroutines with a use before they are awaited, as in `async with agent.activity(…)`."""

from collections.abc import Callable, Coroutine, Generator
from functools import wraps
from typing import Any, ParamSpec, TypeVar

T = TypeVar("T")
R = TypeVar("R")
P = ParamSpec("P")


class Pending(Coroutine[Any, Any, T]):
    def __init__(self, coroutine: Coroutine[Any, Any, T]) -> None:
        self._coroutine = coroutine

    def __await__(self) -> Generator[Any, None, T]:
        return self._coroutine.__await__()

    def send(self, value: Any) -> Any:
        return self._coroutine.send(value)

    def throw(self, *error: Any) -> Any:
        return self._coroutine.throw(*error)

    def close(self) -> None:
        self._coroutine.close()


def giving(
    kind: Callable[[Coroutine[Any, Any, Any]], R],
) -> Callable[[Callable[P, Coroutine[Any, Any, Any]]], Callable[P, R]]:
    """Makes an async method give its coroutine as a `kind` of `Pending`."""

    def decorate(method: Callable[P, Coroutine[Any, Any, Any]]) -> Callable[P, R]:
        @wraps(method)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            return kind(method(*args, **kwargs))

        return call

    return decorate
