"""The half of an agent that only writes to the spool, and so is the same for blocking and async code."""

import logging
from collections.abc import Generator, Mapping
from datetime import UTC, datetime
from typing import Any, Literal, Self, TypedDict, Unpack

from wakelog.client import scope
from wakelog.client.address import Address
from wakelog.client.courier import courier_for
from wakelog.client.holds import Gate
from wakelog.client.runs import Run
from wakelog.client.tasks import Task
from wakelog.client.values import given, plain
from wakelog.model import limits
from wakelog.model.events import Actor, Report, Subject, Usage, encode
from wakelog.model.ids import new_id

logger = logging.getLogger("wakelog")


class Fields(TypedDict, total=False):
    id: str | None
    time: datetime | str | None
    status: str | None
    note: str | None
    payload: Mapping[Any, Any] | None
    usage: Usage | Mapping[str, Any] | None
    sensitive: bool
    task: str | None
    task_title: str | None
    run: str | None
    agent: str | None
    team: str | None
    actor: Actor | Mapping[str, str] | None
    subject: Subject | Mapping[str, str] | None
    trigger: str | None
    wake_cycle: int | None
    conversation: str | None


class EventId(str):
    """The id of an event that is in the spool. Awaiting it is allowed, and changes nothing."""

    __slots__ = ()

    def __await__(self) -> Generator[None, None, Self]:
        yield from ()
        return self


class Recorder:
    def __init__(self, address: Address) -> None:
        from wakelog.model.redaction import redact

        self.address = address
        self._redact = redact
        self._courier = courier_for(address)
        self._gate = Gate(self._courier)

    def log(self, type: str, **fields: Unpack[Fields]) -> EventId:
        """Records an event, under the task and run that the caller is in. Never waits for the network."""
        inside = scope.current(self._courier)
        if (work := inside.run or inside.task) and "task" not in fields and "run" not in fields:
            fields = work.fields() | fields
        moment = fields.pop("time", None) or datetime.now(UTC)
        values = {name: plain(value) for name, value in fields.items() if value is not None}
        id = values["id"] = str(values.get("id") or new_id())
        if isinstance(moment, datetime) and moment.tzinfo is None:
            moment = moment.astimezone()
        line = encode(self._redact(Report(type=plain(type), time=moment, **values)))  # type: ignore[arg-type]
        if len(line) <= limits.EVENT_BYTES:
            self._courier.post(line)
        else:
            logger.error(
                "The event %r (%s) was dropped: it has %d bytes, and the limit is %d.",
                *(type, id, len(line), limits.EVENT_BYTES),
            )
        return EventId(id)

    def task(self, title: str, *, id: str | None = None, workflow: str | None = None) -> Task:
        """A piece of work. As a context manager it is started, then completed or failed."""
        return Task(self, title, id=id, workflow=workflow)

    def run(self, name: str | None = None, *, id: str | None = None) -> Run:
        """One attempt at some work. Starting it raises `Held` if the agent is on hold."""
        inside = scope.current(self._courier)
        return Run(self, name, id=id, task=inside.task, parent=inside.run)

    def workflow(self, name: str, verb: Literal["created", "edited", "invoked"], **details: Any) -> EventId:
        subject = Subject("workflow", name)
        return self.log(f"workflow.{verb}", subject=subject, payload={"workflow": name, **details})

    def compacted(
        self, *, tokens_before: int | None = None, tokens_after: int | None = None, **details: Any
    ) -> EventId:
        """Reports that older history was summarised to make room in the context window."""
        return self._upkeep("compactify", tokens_before=tokens_before, tokens_after=tokens_after, **details)

    def indexed_memory(self, *, chunks: int | None = None, **details: Any) -> EventId:
        """Reports that history was indexed for later retrieval."""
        return self._upkeep("memory_index", chunks=chunks, **details)

    @property
    def held(self) -> bool:
        """Whether the agent was on hold when the server last spoke."""
        return self._courier.delivery.held

    def _upkeep(self, verb: str, **details: Any) -> EventId:
        conversation = scope.current(self._courier).conversation
        return self.log(f"lifecycle.{verb}", conversation=conversation, payload=given(**details))
