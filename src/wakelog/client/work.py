"""What a task and a run have in common: a span of time that is entered and left."""

import time
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Self, Unpack

from wakelog.client import scope
from wakelog.client.failures import describe, unless_clean_exit
from wakelog.client.values import given
from wakelog.model.ids import new_id

if TYPE_CHECKING:
    from wakelog.client.recorder import EventId, Fields, Recorder


class Work(ABC):
    def __init__(self, agent: "Recorder", id: str | None) -> None:
        self.id = new_id() if id is None else str(id)
        self.checkpoint: str | None = None
        """A link to the agent's saved state. Set it before the end, and the closing event carries it."""
        self.tokens = 0
        self._agent = agent
        self._started: float | None = None
        self._ended = False

    def log(self, type: str, **fields: Unpack["Fields"]) -> "EventId":
        """Records an event that belongs to this work."""
        return self._agent.log(type, **(self.fields() | fields))

    @abstractmethod
    def fields(self) -> "Fields":
        """What files an event under this work."""

    @abstractmethod
    def start(self) -> Self: ...

    @abstractmethod
    def end(self, error: BaseException | None = None) -> None:
        """Records the outcome that `error` stands for, unless one has been recorded."""

    @abstractmethod
    def _scope(self, outer: scope.Scope) -> scope.Scope: ...

    def current(self) -> AbstractContextManager[None]:
        """Files what happens within under this work, without starting or ending it."""
        owner = self._agent._courier
        return scope.inside(owner, self._scope(scope.current(owner)))

    def __enter__(self) -> Self:
        self.start()
        owner = self._agent._courier
        self._outer = scope.enter(owner, self._scope(scope.current(owner)))
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        try:
            self.end(unless_clean_exit(error))
        finally:
            scope.enter(self._agent._courier, self._outer)

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.__exit__(kind, error, traceback)

    def _outcome(self, error: BaseException | str | None) -> dict[str, Any]:
        self._ended = True
        if isinstance(error, BaseException):
            item = scope.current(self._agent._courier).item
            error = describe(error, item and item.text)
        return given(
            duration_ms=None if self._started is None else round((time.monotonic() - self._started) * 1000),
            checkpoint=self.checkpoint,
            tokens=self.tokens or None,
            error=error,
        )
