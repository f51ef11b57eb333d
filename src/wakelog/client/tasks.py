"""A task and its transitions."""

import time
from typing import TYPE_CHECKING, Any, Self

from wakelog.client import scope
from wakelog.client.errors import Held
from wakelog.client.failures import interrupted
from wakelog.client.runs import Run
from wakelog.client.values import given
from wakelog.client.work import Work

if TYPE_CHECKING:
    from wakelog.client.recorder import Fields, Recorder


class Task(Work):
    def __init__(
        self, agent: "Recorder", title: str, *, id: str | None = None, workflow: str | None = None
    ) -> None:
        super().__init__(agent, id)
        self.title = title
        self.last_run: str | None = None
        self._paused = False
        outer = scope.current(agent._courier)
        self._origin = given(workflow=workflow)
        if outer.task is None or outer.task.id != self.id:
            self._origin |= given(
                parent_task=outer.task and outer.task.id, parent_run=outer.run and outer.run.id
            )

    def create(self, note: str | None = None) -> Self:
        """Records that the task exists, for one that starts later or elsewhere."""
        self._record("created", note, self._origin)
        return self

    def assign(self, to: str, note: str | None = None) -> Self:
        self._record("assigned", note, {"to": to})
        return self

    def start(self, note: str | None = None) -> Self:
        """Starts the task, or takes it up again after a pause or an ending."""
        if self._paused:
            self.resume(note)
        elif self._started is None or self._ended:
            self._started, self._ended = time.monotonic(), False
            self._record("started", note, self._origin)
        return self

    def pause(self, note: str | None = None) -> None:
        """A task that leaves its `with` block paused stays paused."""
        self._paused = True
        self._record("paused", note)

    def resume(self, note: str | None = None) -> Self:
        self._paused, self._started = False, self._started or time.monotonic()
        self._record("resumed", note)
        return self

    def complete(self, note: str | None = None) -> None:
        self._close("completed", note)

    def fail(self, error: BaseException | str, note: str | None = None) -> None:
        self._close("failed", note, error)

    def cancel(self, note: str | None = None) -> None:
        self._close("cancelled", note)

    def delegate(
        self, to: str, *, team: str | None = None, human: bool = False, reason: str | None = None
    ) -> None:
        """Records that work went to a teammate, to an agent of another `team`, or to a `human`."""
        verb = "human_handoff" if human else "cross_team" if team else "intra_team"
        self.log(f"delegation.{verb}", run=self._run_id(), note=reason, payload=given(to=to, to_team=team))

    def run(self, name: str | None = None, *, id: str | None = None) -> Run:
        """One attempt at this task. Starting it raises `Held` if the agent is on hold."""
        outer = scope.current(self._agent._courier).run
        return Run(self._agent, name, id=id, task=self, parent=outer)

    def end(self, error: BaseException | None = None) -> None:
        if error is None:
            if not self._paused:
                self.complete()
        elif isinstance(error, Held):
            if not self._ended:
                self.pause("The agent is on hold.")
        elif interrupted(error):
            self.cancel(f"Interrupted by {type(error).__name__}.")
        else:
            self.fail(error)

    def fields(self) -> "Fields":
        return {"task": self.id, "task_title": self.title}

    def __repr__(self) -> str:
        return f"Task({self.title!r}, id={self.id!r})"

    def _close(self, verb: str, note: str | None, error: BaseException | str | None = None) -> None:
        if not self._ended:
            self._paused = False
            self._record(verb, note, self._outcome(error))

    def _record(self, verb: str, note: str | None, payload: dict[str, Any] | None = None) -> None:
        self.log(f"task.{verb}", run=self._run_id(), note=note, payload=payload or None)

    def _run_id(self) -> str | None:
        run = scope.current(self._agent._courier).run
        return run.id if run and run.task is self else self.last_run

    def _scope(self, outer: scope.Scope) -> scope.Scope:
        return outer._replace(task=self, run=None)
