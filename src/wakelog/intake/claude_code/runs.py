"""The runs of a session that are under way: the prompt's own, and one for each subagent."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, Row
from xxhash import xxh3_128_hexdigest

from wakelog.access import Caller
from wakelog.client.runs import LISTED_TOOL_CALLS
from wakelog.client.values import given
from wakelog.intake import arrivals
from wakelog.intake.claude_code.inputs import Hook
from wakelog.intake.reporting import IDLE_LIMIT, TOOL_NAME_LENGTH, label, tool_summary
from wakelog.log.batches import append_reported
from wakelog.model.events import Report
from wakelog.model.ids import new_id
from wakelog.model.times import MILLISECOND
from wakelog.storage.schema.intake import hook_runs
from wakelog.storage.transaction import Transaction

NAME = "claude-code"

_REMEMBERED_CALLS = 20


class OpenRun(Struct):
    caller: Caller
    id: str
    description: dict[str, Any]
    started: datetime
    seen: datetime
    calls: list[dict[str, Any]] = []
    unlisted_calls: int = 0
    latest_call_ids: list[str] = []


class Session:
    def __init__(self, tx: Transaction, agent: Caller, id: str) -> None:
        self._tx, self._agent, self._id = tx, agent, id

    def begin(self, hook: Hook) -> None:
        """An interrupted prompt gets no Stop, so the next one is the first news of its end."""
        if (earlier := self._find("")) and earlier.id != hook.prompt_id:
            self.kill("")
        self.run_of(hook)

    def run_of(self, hook: Hook) -> OpenRun:
        """It starts the run if need be, because hooks can be added, or the server come back, midway."""
        worker = hook.agent_id or ""
        if run := self._find(worker):
            return run
        description = {"name": NAME, "session_id": self._id}
        id = new_id() if worker else hook.prompt_id or new_id()
        if worker:
            parent_id = parent.id if (parent := self._find("")) else hook.prompt_id
            description |= given(name=label(hook.agent_type or "") or "subagent", parent_run=parent_id)
            handing = {"from": NAME, "to": description["name"], "child_run": id}
            self.report("delegation.intra_team", None, run=parent_id, payload=handing)
        if not self.report("run.started", f"start {id}", run=id, payload=description):
            # The prompt goes on after its end: another hook refused the Stop, or it had been idle for long.
            description, id = description | {"parent_run": id}, new_id()
            self.report("run.started", None, run=id, payload=description)
        run = OpenRun(self._agent, id, description, self._tx.now, self._tx.now)
        self._save(worker, run)
        return run

    def add_call(self, hook: Hook, *, failed: bool) -> None:
        run = self.run_of(hook)
        if hook.tool_use_id in run.latest_call_ids:
            return
        if hook.tool_use_id:
            run.latest_call_ids = [*run.latest_call_ids[-_REMEMBERED_CALLS:], hook.tool_use_id]
        if len(run.calls) < LISTED_TOOL_CALLS:
            ms = None if hook.duration_ms is None else round(hook.duration_ms)
            tool = label(hook.tool_name or "unknown", TOOL_NAME_LENGTH)
            run.calls.append(given(tool=tool, ms=ms, failed=failed or None))
        else:
            run.unlisted_calls += 1
        self._save(hook.agent_id or "", run)
        if hook.agent_id and (parent := self._find("")):
            self._save("", parent)

    def end(self, hook: Hook, status: str) -> None:
        worker = hook.agent_id or ""
        if run := self._find(worker):
            self._close(worker, run, "run.ended", self._tx.now, status)

    def kill(self, worker: str | None = None) -> None:
        """One run, or all of them."""
        which = () if worker is None else (hook_runs.c.worker == worker,)
        for row in self._tx.all(self._tx.select(hook_runs, *self._own(), *which)):
            run = msgspec.convert(row.state, OpenRun)
            self._close(row.worker, run, "run.killed", run.seen, None)

    def compact(self, hook: Hook) -> None:
        run = self._find(hook.agent_id or "")
        payload = given(session_id=self._id, trigger=hook.trigger and label(hook.trigger))
        self.report("lifecycle.compactify", None, run=run and run.id, payload=payload)

    def report(self, type: str, once: str | None, **fields: Any) -> bool:
        """Whether it was stored. Of the events that share `once`, only the first is."""
        id = once and xxh3_128_hexdigest(f"{NAME} {self._agent.id} {self._id} {once}".encode())
        arrivals.mark(self._tx, "claude-code")
        return append_reported(self._tx, self._agent, [Report(type=type, id=id, **fields)]).accepted > 0

    def _close(self, worker: str, run: OpenRun, type: str, at: datetime, status: str | None) -> None:
        payload = run.description | tool_summary(run.calls, run.unlisted_calls)
        payload["duration_ms"] = (at - run.started) // MILLISECOND
        self.report(type, None, run=run.id, time=at, status=status, payload=payload)
        self._tx.delete(hook_runs, *self._own(), hook_runs.c.worker == worker)

    def _own(self) -> tuple[ColumnElement[bool], ...]:
        return hook_runs.c.agent == self._agent.id, hook_runs.c.session == self._id

    def _find(self, worker: str) -> OpenRun | None:
        row = self._tx.first(self._tx.select(hook_runs, *self._own(), hook_runs.c.worker == worker))
        return msgspec.convert(row.state, OpenRun) if row else None

    def _save(self, worker: str, run: OpenRun) -> None:
        run.seen = self._tx.now
        key = {"agent": self._agent.id, "session": self._id, "worker": worker}
        self._tx.put(hook_runs, **key, due=run.seen + IDLE_LIMIT, state=run)


def give_up(tx: Transaction, rows: Sequence[Row[Any]]) -> None:
    for row in rows:
        Session(tx, msgspec.convert(row.state, OpenRun).caller, row.session).kill(row.worker)
