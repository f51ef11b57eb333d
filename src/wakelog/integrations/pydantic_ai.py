"""Pydantic AI: `Agent(model, capabilities=[Wakelog()])`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from pydantic_ai import (
    AbstractToolset,
    AgentRunResult,
    ApprovalRequired,
    CallDeferred,
    DeferredToolRequests,
    DeferredToolResults,
    FunctionToolset,
    RunContext,
    ToolDefinition,
    ToolDenied,
    ToolsetTool,
    WrapperToolset,
)
from pydantic_ai.capabilities import (
    AbstractCapability,
    ValidatedToolArgs,
    WrapModelRequestHandler,
    WrapRunHandler,
    WrapToolExecuteHandler,
)
from pydantic_ai.messages import CompactionPart, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models import ModelRequestContext

from wakelog.client.agent import Agent, AsyncAgent
from wakelog.integrations.bridge import Bridge, Options, Question
from wakelog.integrations.framework_run import FrameworkRun


@dataclass
class WithActivities(WrapperToolset[Any]):
    """Cheaper for each turn than a toolset beside the agent's own, whose tools keep their names."""

    activities: FunctionToolset[Any]

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        theirs = await super().get_tools(ctx)
        ours = await self.activities.get_tools(ctx)
        return theirs | {name: tool for name, tool in ours.items() if name not in theirs}

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        owner = self.activities if tool.toolset is self.activities else self.wrapped
        return await owner.call_tool(name, tool_args, ctx, tool)


class Wakelog(AbstractCapability[Any]):
    """Reports the agent's runs as `agent`, or as the agent of `WAKELOG_KEY`."""

    def __init__(self, agent: Agent | AsyncAgent | None = None, **options: Unpack[Options]) -> None:
        self._bridge = Bridge("pydantic-ai", agent, **options)
        self._toolset = FunctionToolset[Any](self._bridge.tools, id="wakelog") if self._bridge.tools else None
        self._runs: dict[str | None, FrameworkRun] = {}

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    def get_wrapper_toolset(self, toolset: AbstractToolset[Any]) -> AbstractToolset[Any] | None:
        return WithActivities(toolset, self._toolset) if self._toolset else None

    async def wrap_run(self, ctx: RunContext[Any], *, handler: WrapRunHandler) -> AgentRunResult[Any]:
        run = await self._bridge.run(ctx.agent.name if ctx.agent else None).start_async()
        run.saw(ctx.prompt)
        self._runs[ctx.run_id] = run
        try:
            with run.ending(), run.active():
                return await handler()
        finally:
            self._runs.pop(ctx.run_id, None)

    async def wrap_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, handler: WrapModelRequestHandler
    ) -> ModelResponse:
        if due := await self._bridge.reminders.take_async():
            ctx.enqueue(due.text)
        answered: list[ModelResponse] = []
        try:
            answered.append(await handler(request_context))
        finally:
            # Only this ledger has the cost of compactions and rejected attempts. Listening for the
            # compaction event instead would turn every request into a streamed one.
            self._account(self._runs[ctx.run_id], getattr(request_context, "_usage_responses", answered))
        await self._bridge.reminders.shown_async(due)
        return answered[0]

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: ValidatedToolArgs,
        handler: WrapToolExecuteHandler,
    ) -> Any:
        run = self._runs[ctx.run_id]
        run.tool_started(call.tool_call_id, call.tool_name, args)
        try:
            result = await handler(args)
        except (ApprovalRequired, CallDeferred):
            run.tool_paused(call.tool_call_id)
            raise
        except Exception:
            run.tool_ended(call.tool_call_id, failed=True)
            raise
        run.tool_ended(call.tool_call_id)
        return result

    async def handle_deferred_tool_calls(
        self, ctx: RunContext[Any], *, requests: DeferredToolRequests
    ) -> DeferredToolResults | None:
        if not (self._bridge.approvals and requests.approvals):
            return None
        questions = [Question.about_tool(call.tool_name, call.args_as_dict()) for call in requests.approvals]
        verdicts = await self._bridge.decide(questions)
        return requests.build_results(
            approvals={
                call.tool_call_id: verdict.approved or ToolDenied(verdict.explanation)
                for call, verdict in zip(requests.approvals, verdicts, strict=True)
            }
        )

    def _account(self, run: FrameworkRun, responses: Sequence[ModelResponse]) -> None:
        for response in responses:
            if (usage := response.usage).total_tokens:
                run.usage(
                    response.model_name,
                    input_tokens=usage.input_tokens,
                    cached_tokens=usage.cache_read_tokens or None,
                    output_tokens=usage.output_tokens,
                )
            for part in response.parts:
                if isinstance(part, CompactionPart):
                    self._bridge.agent.compacted(summary_tokens=usage.output_tokens or None)
                elif isinstance(part, TextPart | ToolCallPart):
                    run.saw(part.content if isinstance(part, TextPart) else part.args)
