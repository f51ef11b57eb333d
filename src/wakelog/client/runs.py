"""A run: one attempt at some work, with its usage and tool calls."""

import time
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Self

from wakelog.client import scope
from wakelog.client.failures import interrupted
from wakelog.client.values import given
from wakelog.client.work import Work
from wakelog.model.events import Usage

if TYPE_CHECKING:
    from wakelog.client.recorder import EventId, Fields, Recorder
    from wakelog.client.tasks import Task

LISTED_TOOL_CALLS = 500


class Run(Work):
    def __init__(
        self,
        agent: "Recorder",
        name: str | None = None,
        *,
        id: str | None = None,
        task: "Task | None" = None,
        parent: "Run | None" = None,
    ) -> None:
        super().__init__(agent, id)
        self.name, self.task, self.parent = name, task, parent
        self.payload: dict[str, Any] = {}
        """More for the payload of this run's opening and closing events."""
        self._tool_calls: list[dict[str, Any]] = []
        self._unlisted_tool_calls = 0

    def start(self) -> Self:
        """Raises `Held` if the agent is on hold. A run within a run is part of work already allowed."""
        if self._needs_leave:
            self._agent._gate.enter()
        return self._begin()

    async def start_async(self) -> Self:
        if self._needs_leave:
            await self._agent._gate.enter_async()
        return self._begin()

    def usage(
        self,
        model: str | None = None,
        *,
        input_tokens: int | None = None,
        output_tokens: int | None = None,
        cached_tokens: int | None = None,
        cost_usd: Decimal | float | str | None = None,
    ) -> "EventId":
        """Reports what was used since the last call, at once, so that budgets see it as it happens."""
        self._count((input_tokens or 0) + (output_tokens or 0))
        counts = given(input_tokens=input_tokens, output_tokens=output_tokens, cached_tokens=cached_tokens)
        return self.log("run.usage", usage=counts | given(model=model, cost_usd=cost_usd))

    def tool_call(self, tool: str, *, ms: float | None = None, failed: bool = False) -> None:
        """Adds a tool call to the run's closing event."""
        if len(self._tool_calls) < LISTED_TOOL_CALLS:
            self._tool_calls.append(
                given(tool=tool, ms=None if ms is None else round(ms), failed=failed or None)
            )
        else:
            self._unlisted_tool_calls += 1

    def end(self, error: BaseException | str | None = None, *, usage: Usage | None = None) -> None:
        if self._ended:
            return
        self._count(usage.tokens if usage else 0)
        calls = given(tool_calls=self._tool_calls, unlisted_tool_calls=self._unlisted_tool_calls or None)
        payload = self._description() | self._outcome(error) | calls
        if self.task and not (self.parent and self.parent.task is self.task):
            self.task.checkpoint = self.checkpoint or self.task.checkpoint
        if isinstance(error, BaseException) and interrupted(error):
            self.log("run.killed", usage=usage, payload=payload)
        else:
            self.log(
                "run.ended", status="completed" if error is None else "failed", usage=usage, payload=payload
            )

    def fields(self) -> "Fields":
        return {**(self.task.fields() if self.task else {}), "run": self.id}

    async def __aenter__(self) -> Self:
        await self.start_async()
        return self.__enter__()

    def __repr__(self) -> str:
        return f"Run({self.id!r})"

    @property
    def _needs_leave(self) -> bool:
        return self._started is None and (self.parent is None or self.parent._ended)

    def _begin(self) -> Self:
        if self._started is None:
            self._started = time.monotonic()
            if self.task and not (self.parent and self.parent.task is self.task):
                self.task.last_run = self.id
            self.log("run.started", payload=self._description() or None)
        return self

    def _description(self) -> dict[str, Any]:
        return given(name=self.name, parent_run=self.parent and self.parent.id) | self.payload

    def _count(self, tokens: int) -> None:
        self.tokens += tokens
        if self.task:
            self.task.tokens += tokens

    def _scope(self, outer: scope.Scope) -> scope.Scope:
        return outer._replace(task=self.task, run=self)
