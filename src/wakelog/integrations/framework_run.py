"""A run of a framework's agent. One that starts inside another is a delegation."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Self

from wakelog.client import scope
from wakelog.client.failures import withhold
from wakelog.client.recorder import Recorder
from wakelog.client.runs import Run
from wakelog.client.values import given
from wakelog.model.events import Usage

REMEMBERED_TEXTS = 200

_active: ContextVar["FrameworkRun | None"] = ContextVar("wakelog.framework_run", default=None)


class FrameworkRun(Run):
    def __init__(
        self, agent: Recorder, framework: str, name: str | None, *, under: "FrameworkRun | None" = None
    ) -> None:
        inside = scope.current(agent._courier)
        self.delegator = under or _active.get()
        parent = self.delegator or inside.run
        super().__init__(agent, name, task=under.task if under else inside.task, parent=parent)
        self.payload["framework"] = framework
        self._private: deque[Any] = deque(maxlen=REMEMBERED_TEXTS)
        self._tools_running: dict[object, tuple[str, float]] = {}

    @contextmanager
    def active(self) -> Iterator[Self]:
        """Files what happens within under this run."""
        outer = _active.get()
        _active.set(self)
        try:
            with self.current():
                yield self
        finally:
            _active.set(outer)

    @contextmanager
    def ending(self) -> Iterator[Self]:
        """Ends the run as the block ends."""
        try:
            yield self
        except BaseException as error:
            self.end(error)
            raise
        self.end()

    def saw(self, *content: Any) -> None:
        """Notes prompts, replies or arguments, only so that an error which quotes them is stored without."""
        self._private.extend(content)

    def tool_started(self, call: object, tool: str, arguments: Any) -> None:
        self.saw(arguments)
        self._tools_running[call] = (tool, time.monotonic())

    def tool_ended(self, call: object, *, failed: bool = False) -> None:
        if running := self._tools_running.pop(call, None):
            self.tool_call(running[0], ms=(time.monotonic() - running[1]) * 1000, failed=failed)

    def tool_paused(self, call: object) -> None:
        self._tools_running.pop(call, None)

    def delegated(self, to: str | None, *, by: str | None = None, child_run: str | None = None) -> None:
        payload = given(to=to or "sub-agent", child_run=child_run, **{"from": by or self.name})
        self.log("delegation.intra_team", payload=payload)

    def end(self, error: BaseException | str | None = None, *, usage: Usage | None = None) -> None:
        if isinstance(error, BaseException):
            withhold(error, *self._private)
        for call in list(self._tools_running):
            self.tool_ended(call, failed=error is not None)
        super().end(error, usage=usage)

    def _begin(self) -> Self:
        if self.delegator and self._started is None:
            self.delegator.delegated(self.name, child_run=self.id)
        return super()._begin()


def active_run() -> FrameworkRun | None:
    return _active.get()
