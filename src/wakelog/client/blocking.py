"""Makes a blocking class from an async one.

Over a `BlockingWire` no coroutine ever suspends, so it runs to its end in one step, with no event loop.
"""

from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

A = TypeVar("A")
A_co = TypeVar("A_co", covariant=True)
T = TypeVar("T")
U = TypeVar("U")
P = ParamSpec("P")


class Twin(Generic[A_co]):
    """The blocking face of an async object."""

    def __init__(self, twin: A_co) -> None:
        self._twin = twin

    def __repr__(self) -> str:
        return repr(self._twin).removeprefix("Async")


class mirrored(Generic[T]):
    """An attribute that is read from the async object."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, face: Twin[Any] | None, _: type) -> T:
        return getattr(face._twin, self._name) if face is not None else self  # type: ignore[return-value]


def finish(coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
    coroutine.close()
    raise RuntimeError("A blocking call waited on an event loop. Use AsyncAgent or AsyncClient there.")


def blocking(
    method: Callable[Concatenate[A, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[Twin[A], P], T]:
    return blocking_as(lambda result: result, method)


def blocking_as(
    wrap: Callable[[T], U], method: Callable[Concatenate[A, P], Coroutine[Any, Any, T]]
) -> Callable[Concatenate[Twin[A], P], U]:
    """For a method whose result needs a blocking face too."""

    @wraps(method)
    def call(self: Twin[A], /, *args: P.args, **kwargs: P.kwargs) -> U:
        return wrap(finish(method(self._twin, *args, **kwargs)))

    return call


def iterating(
    method: Callable[Concatenate[A, P], AsyncGenerator[T, None]],
) -> Callable[Concatenate[Twin[A], P], Generator[T, None, None]]:
    @wraps(method)
    def call(self: Twin[A], /, *args: P.args, **kwargs: P.kwargs) -> Generator[T, None, None]:
        source = method(self._twin, *args, **kwargs)
        try:
            while True:
                yield finish(source.asend(None))
        except StopAsyncIteration:
            return
        finally:
            finish(source.aclose())

    return call
