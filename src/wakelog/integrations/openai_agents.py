"""The OpenAI Agents SDK: `instrument()`, once, and every `Runner` call is reported."""

import dataclasses
import inspect
import json
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, suppress
from typing import Any, Unpack

import agents
from agents import RunConfig, RunContextWrapper, RunHooks, RunResult, RunResultStreaming, RunState
from agents.items import CompactionItem, ItemHelpers, ModelResponse
from agents.models.default_models import get_default_model
from agents.run import AgentRunner, get_default_agent_runner, set_default_agent_runner
from agents.run_config import CallModelData, ModelInputData

from wakelog.client.agent import Agent, AsyncAgent
from wakelog.integrations.bridge import Bridge, Options, Question
from wakelog.integrations.framework_run import FrameworkRun, active_run
from wakelog.integrations.reminders import Due

Worker = agents.Agent[Any]
Context = RunContextWrapper[Any]


def instrument(agent: Agent | AsyncAgent | None = None, **options: Unpack[Options]) -> Callable[[], None]:
    """Reports all runs as `agent`, or as the agent of `WAKELOG_KEY`. Gives a function that undoes it."""
    before = get_default_agent_runner()
    set_default_agent_runner(ReportingRunner(Bridge("openai-agents", agent, **options)))
    return lambda: set_default_agent_runner(before)


class ReportingRunner(AgentRunner):
    """The SDK has no hook for errors or approvals, and agents used as tools inherit no hooks."""

    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge
        self._tools = [agents.function_tool(tool, is_enabled=self._offers_tools) for tool in bridge.tools]

    async def run(self, starting_agent: Worker, input: Any, **options: Any) -> RunResult:
        run = await self._bridge.run(starting_agent.name).start_async()
        with run.ending(), run.active():
            options = self._watching(run, starting_agent, input, options)
            result = await super().run(starting_agent, input, **options)
            while state := await self._answered(result):
                result = await super().run(starting_agent, state, **_resuming(options))
            return result

    def run_streamed(self, starting_agent: Worker, input: Any, **options: Any) -> RunResultStreaming:
        run, begin = self._bridge.run(starting_agent.name).start(), super().run_streamed
        try:
            with run.active():
                options = self._watching(run, starting_agent, input, options)
                result = begin(starting_agent, input, **options)
        except BaseException as error:
            run.end(error)
            raise

        async def stream_events() -> AsyncIterator[Any]:
            """Goes on through approvals. The caller's result ends up as the last part's."""
            part = result
            with run.ending():
                while True:
                    async with aclosing(RunResultStreaming.stream_events(part)) as events:  # type: ignore[type-var]
                        async for event in events:
                            yield event
                    vars(result).update(vars(part))
                    with run.active():
                        if not (state := await self._answered(part)):
                            return
                        part = begin(starting_agent, state, **_resuming(options))
                    vars(result).update(cancel=part.cancel, is_complete=False)

        vars(result)["stream_events"] = stream_events
        return result

    def _watching(
        self, run: FrameworkRun, worker: Worker, input: Any, options: dict[str, Any]
    ) -> dict[str, Any]:
        config = options.get("run_config") or RunConfig()
        config = RunConfig(**config) if isinstance(config, dict) else config
        watcher = Watcher(self, run, options.get("hooks") or RunHooks(), config)
        run.saw(None if isinstance(input, RunState) else input)
        if run.delegator:
            return options | {"hooks": watcher}
        self.equip(worker)
        config = dataclasses.replace(config, call_model_input_filter=watcher.add_reminders)
        return options | {"hooks": watcher, "run_config": config}

    def equip(self, worker: Worker) -> None:
        """In place, because the SDK knows an agent by identity. The tools show only in a reported run."""
        theirs = [tool for tool in worker.tools if not _is_ours(tool)]
        taken = {tool.name for tool in theirs}
        worker.tools = [*theirs, *(tool for tool in self._tools if tool.name not in taken)]

    def _offers_tools(self, *_: object) -> bool:
        run = active_run()
        return run is not None and run._agent is self._bridge.agent and not run.delegator

    async def _answered(self, result: RunResult | RunResultStreaming) -> RunState[Any] | None:
        """The state to go on from, once people have answered. None if the run is over."""
        if not (self._bridge.approvals and result.interruptions):
            for item in result.new_items:
                if isinstance(item, CompactionItem):
                    self._bridge.agent.compacted()
            return None
        state, calls = result.to_state(), result.interruptions
        questions = [Question.about_tool(call.name or "a tool", _parsed(call.arguments)) for call in calls]
        for call, verdict in zip(calls, await self._bridge.decide(questions), strict=True):
            if verdict.approved:
                state.approve(call)
            else:
                state.reject(call, rejection_message=verdict.explanation)
        return state


class Watcher(RunHooks[Any]):
    """One run's hooks. It passes each call on to the caller's own."""

    def __init__(
        self, runner: ReportingRunner, run: FrameworkRun, theirs: RunHooks[Any], config: RunConfig
    ) -> None:
        self._runner, self._run, self._theirs, self._config = runner, run, theirs, config
        self._reminders = runner._bridge.reminders
        self._due: Due | None = None
        self._earlier: list[str] = []

    async def add_reminders(self, data: CallModelData[Any]) -> ModelInputData:
        """What a filter adds is not kept in the history, so later turns find it in the instructions."""
        theirs = self._config.call_model_input_filter
        filtered = theirs(data) if theirs else data.model_data
        turn = await filtered if inspect.isawaitable(filtered) else filtered
        if active_run() is not self._run:
            return turn
        if self._earlier:
            told = [turn.instructions or "", "Earlier in this run you were reminded:", *self._earlier]
            turn = ModelInputData(turn.input, "\n\n".join(told).lstrip())
        if due := await self._reminders.take_async():
            self._due = due
            self._earlier.append(due.text)
            turn = ModelInputData([*turn.input, {"role": "user", "content": due.text}], turn.instructions)
        return turn

    async def on_llm_start(
        self, context: Context, agent: Worker, system_prompt: Any, input_items: Any
    ) -> None:
        await self._theirs.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(self, context: Context, agent: Worker, response: ModelResponse) -> None:
        if (usage := response.usage).input_tokens or usage.output_tokens:
            model = self._config.model or agent.model or get_default_model()
            self._run.usage(
                model if isinstance(model, str) else getattr(model, "model", None),
                input_tokens=usage.input_tokens,
                cached_tokens=usage.input_tokens_details.cached_tokens or None,
                output_tokens=usage.output_tokens,
            )
        self._run.saw(
            *(ItemHelpers.extract_text(item) or getattr(item, "arguments", None) for item in response.output)
        )
        due, self._due = self._due, None
        await self._reminders.shown_async(due)
        await self._theirs.on_llm_end(context, agent, response)

    async def on_agent_start(self, context: Any, agent: Worker) -> None:
        await self._theirs.on_agent_start(context, agent)

    async def on_agent_end(self, context: Any, agent: Worker, output: Any) -> None:
        await self._theirs.on_agent_end(context, agent, output)

    async def on_handoff(self, context: Context, from_agent: Worker, to_agent: Worker) -> None:
        self._run.delegated(to_agent.name, by=from_agent.name)
        if not self._run.delegator:
            self._runner.equip(to_agent)
        await self._theirs.on_handoff(context, from_agent, to_agent)

    async def on_tool_start(self, context: Context, agent: Worker, tool: agents.Tool) -> None:
        arguments = _parsed(getattr(context, "tool_arguments", None))
        self._run.tool_started(getattr(context, "tool_call_id", tool.name), tool.name, arguments)
        await self._theirs.on_tool_start(context, agent, tool)

    async def on_tool_end(self, context: Context, agent: Worker, tool: agents.Tool, result: object) -> None:
        self._run.tool_ended(getattr(context, "tool_call_id", tool.name))
        await self._theirs.on_tool_end(context, agent, tool, result)


def _resuming(options: dict[str, Any]) -> dict[str, Any]:
    """The state carries these, and knows better."""
    return options | {"context": None, "previous_response_id": None, "conversation_id": None}


def _is_ours(tool: agents.Tool) -> bool:
    return isinstance(getattr(getattr(tool, "is_enabled", None), "__self__", None), ReportingRunner)


def _parsed(arguments: str | None) -> Any:
    with suppress(ValueError):
        return json.loads(arguments or "null")
    return arguments
