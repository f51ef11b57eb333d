"""Follows one call of a graph through LangChain's callbacks: usage, tools, sub-agents and pauses."""

from typing import Any, NamedTuple
from uuid import UUID

from langchain_core.messages import AIMessage
from langchain_core.outputs import LLMResult
from langgraph.callbacks import GraphCallbackHandler, GraphInterruptEvent
from langgraph.errors import GraphBubbleUp
from langgraph.types import Interrupt

from wakelog.integrations.bridge import Bridge
from wakelog.integrations.framework_run import FrameworkRun

OWNER = "wakelog_run"
UNNAMED = "LangGraph"

Metadata = dict[str, Any] | None


class Span(NamedTuple):
    run: FrameworkRun
    name: str | None = None
    in_tool: bool = False
    opened_run: bool = False


class Observer(GraphCallbackHandler):
    run_inline = True

    def __init__(self, bridge: Bridge, run: FrameworkRun) -> None:
        self._bridge = bridge
        self.run = run
        self.interrupts: dict[str, Interrupt[Any]] = {}
        self._root: UUID | None = None
        self._spans: dict[UUID | None, Span] = {}
        self._models: dict[UUID, tuple[FrameworkRun, dict[str, Any]]] = {}

    def on_interrupt(self, event: GraphInterruptEvent) -> None:
        if event.run_id == self._root:
            self.interrupts = {interrupt.id: interrupt for interrupt in event.interrupts}

    def on_chain_start(
        self,
        serialized: Any,
        inputs: Any,
        *,
        run_id: UUID,
        parent_run_id: UUID | None = None,
        tags: list[str] | None = None,
        metadata: Metadata = None,
        **more: Any,
    ) -> None:
        if not self._mine(metadata):
            return
        if parent_run_id not in self._spans:
            self._root = self._root or run_id
        elif parent_run_id != self._root and any(tag.startswith("graph:step:") for tag in tags or ()):
            self._found_graph(parent_run_id)
        self._spans[run_id] = self._under(parent_run_id)._replace(name=more.get("name"), opened_run=False)

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **_: Any) -> None:
        self._leave(run_id, None)

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        self._leave(run_id, None if isinstance(error, GraphBubbleUp) else error)

    def on_tool_start(
        self,
        serialized: dict[str, Any],
        input_str: str,
        *,
        run_id: UUID,
        parent_run_id: UUID | None = None,
        metadata: Metadata = None,
        **more: Any,
    ) -> None:
        if self._mine(metadata):
            span = self._spans[run_id] = Span(self._under(parent_run_id).run, in_tool=True)
            span.run.tool_started(run_id, serialized.get("name", "tool"), more.get("inputs") or input_str)

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        if span := self._spans.pop(run_id, None):
            span.run.tool_ended(run_id, failed=getattr(output, "status", None) == "error")

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if span := self._spans.pop(run_id, None):
            if isinstance(error, GraphBubbleUp):
                span.run.tool_paused(run_id)
            span.run.tool_ended(run_id, failed=True)

    def on_chat_model_start(
        self,
        serialized: Any,
        messages: Any,
        *,
        run_id: UUID,
        parent_run_id: UUID | None = None,
        metadata: Metadata = None,
        **_: Any,
    ) -> None:
        if metadata and self._mine(metadata):
            run = self._under(parent_run_id).run
            run.saw([message.content for message in messages[0][-2:]])
            self._models[run_id] = (run, metadata)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        self._models.pop(run_id, None)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        if run_id not in self._models:
            return
        run, metadata = self._models.pop(run_id)
        # Each of several choices repeats the whole request's usage.
        reply = next((getattr(g, "message", None) for group in response.generations for g in group), None)
        if isinstance(reply, AIMessage):
            run.saw(reply.content)
            if usage := reply.usage_metadata:
                run.usage(
                    reply.response_metadata.get("model_name") or metadata.get("ls_model_name"),
                    input_tokens=usage["input_tokens"],
                    cached_tokens=usage.get("input_token_details", {}).get("cache_read") or None,
                    output_tokens=usage["output_tokens"],
                )
        if metadata.get("lc_source") == "summarization":
            with run.active():
                self._bridge.agent.compacted()

    def _mine(self, metadata: Metadata) -> bool:
        """A watched graph within this one has its own observer, and inherits this one too."""
        return metadata is not None and metadata.get(OWNER) == self.run.id

    def _under(self, parent: UUID | None) -> Span:
        return self._spans.get(parent) or Span(self.run)

    def _found_graph(self, id: UUID | None) -> None:
        """Only its first step shows that a chain is a graph. One in a tool or with a name is a sub-agent."""
        span = self._spans[id]
        name = None if span.name == UNNAMED else span.name
        if not span.opened_run and (span.in_tool or name):
            self._spans[id] = Span(self._bridge.run(name, under=span.run).start(), opened_run=True)

    def _leave(self, id: UUID, error: BaseException | None) -> None:
        if id == self._root:
            self._root = None
        if (span := self._spans.pop(id, None)) and span.opened_run:
            span.run.end(error)
