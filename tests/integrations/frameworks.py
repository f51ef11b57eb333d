"""One small scripted agent, built in each framework, so that one suite holds for all the adapters."""

import asyncio
import json
from dataclasses import dataclass, field
from typing import NamedTuple

import agents
import pydantic_ai
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.memory import InMemorySaver
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

from wakelog.integrations import langgraph, openai_agents
from wakelog.integrations.pydantic_ai import Wakelog

PROMPT = "My name is Quillfeather"


class Call(NamedTuple):
    tool: str
    arguments: dict


@dataclass
class Script:
    """A model's turns: a text, a call, an exception, or a function of what it was shown that gives one."""

    turns: list
    shown: list = field(default_factory=list)
    tools: list = field(default_factory=list)
    refunds: list = field(default_factory=list)

    def next(self, shown, tools):
        self.shown.append(shown)
        self.tools = sorted(tools)
        turn = self.turns[len(self.shown) - 1]
        turn = turn(shown) if callable(turn) else turn
        if isinstance(turn, BaseException):
            raise turn
        return turn

    @property
    def call_id(self):
        return f"call-{len(self.shown)}"

    def refund(self, order: str) -> str:
        """Needs approval."""
        self.refunds.append(order)
        return "Refunded."


def look_up(order: str) -> str:
    """Needs none."""
    return "On its way."


def pydantic_model(script):
    def turn(messages, info):
        return script.next(repr(messages), [tool.name for tool in info.function_tools])

    def reply(messages, info):
        said = turn(messages, info)
        part = pydantic_ai.ToolCallPart(*said) if isinstance(said, Call) else pydantic_ai.TextPart(said)
        usage = pydantic_ai.RequestUsage(input_tokens=100, cache_read_tokens=40, output_tokens=10)
        return pydantic_ai.ModelResponse([part], usage=usage)

    async def stream(messages, info):
        said = turn(messages, info)
        yield {0: DeltaToolCall(said.tool, json.dumps(said.arguments))} if isinstance(said, Call) else said

    return FunctionModel(reply, stream_function=stream, model_name="scripted")


def play_pydantic_ai(script, agent, streamed=False, **options):
    helper = pydantic_ai.Agent(
        pydantic_model(Script(["Lost."])), name="researcher", capabilities=[Wakelog(agent)]
    )

    async def research(ctx: pydantic_ai.RunContext, input: str) -> str:
        return (await helper.run(input, usage=ctx.usage)).output

    tools = [look_up, research, pydantic_ai.Tool(script.refund, requires_approval=True)]
    support = pydantic_ai.Agent(
        pydantic_model(script), name="support", tools=tools, capabilities=[Wakelog(agent, **options)]
    )

    async def main():
        if not streamed:
            return (await support.run(PROMPT)).output
        async with support.run_stream(PROMPT) as result:
            return await result.get_output()

    return asyncio.run(main())


def openai_model(script):
    def reply(call):
        said = script.next(repr((call.system_instructions, call.input)), [tool.name for tool in call.tools])
        output = (
            function_call(*said, call_id=script.call_id)
            if isinstance(said, Call)
            else assistant_message(said)
        )
        usage = agents.Usage(requests=1, input_tokens=100, output_tokens=10, total_tokens=110)
        usage.input_tokens_details.cached_tokens = 40
        return ModelStep([output], usage=usage)

    model = ScriptedModel([ModelStep.respond(reply) for _ in script.turns])
    model.model = "scripted"
    return model


def play_openai_agents(script, agent, streamed=False, **options):
    helper = agents.Agent("researcher", model=openai_model(Script(["Lost."])))
    tools = [
        agents.function_tool(look_up),
        helper.as_tool("research", "Asks the researcher."),
        agents.function_tool(script.refund, needs_approval=True),
    ]
    support = agents.Agent("support", model=openai_model(script), tools=tools)

    async def main():
        if not streamed:
            return (await agents.Runner.run(support, PROMPT)).final_output
        result = agents.Runner.run_streamed(support, PROMPT)
        async for _ in result.stream_events():
            pass
        return result.final_output

    undo = openai_agents.instrument(agent, **options)
    try:
        return asyncio.run(main())
    finally:
        undo()


class ChatModel(BaseChatModel):
    script: object
    tool_names: list = []  # noqa: RUF012

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        return ChatModel(script=self.script, tool_names=[tool.name for tool in tools])

    def _generate(self, messages, *_, **__):
        said = self.script.next(repr(messages), self.tool_names)
        calls = (
            [{"name": said[0], "args": said[1], "id": self.script.call_id}] if isinstance(said, Call) else []
        )
        usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
        message = AIMessage(
            "" if calls else said,
            tool_calls=calls,
            usage_metadata={**usage, "input_token_details": {"cache_read": 40}},
            response_metadata={"model_name": "scripted"},
        )
        return ChatResult(generations=[ChatGeneration(message=message)])


def langgraph_agent(script, agent, **options):
    helper = langgraph.create_agent(ChatModel(script=Script(["Lost."])), name="researcher", agent=agent)

    def research(input: str) -> str:
        """Asks the researcher."""
        return helper.invoke({"messages": [input]})["messages"][-1].text

    options.setdefault("middleware", [HumanInTheLoopMiddleware({"refund": True})])
    tools = [look_up, research, script.refund]
    return langgraph.create_agent(
        ChatModel(script=script), tools, name="support", agent=agent, checkpointer=InMemorySaver(), **options
    )


THREAD = {"configurable": {"thread_id": "1"}}


def play_langgraph(script, agent, streamed=False, **options):
    graph, start = langgraph_agent(script, agent, **options), {"messages": [PROMPT]}
    state = (
        list(graph.stream(start, THREAD, stream_mode="values"))[-1]
        if streamed
        else graph.invoke(start, THREAD)
    )
    return state["messages"][-1].text


def play_langgraph_async(script, agent, streamed=False, **options):
    graph, start = langgraph_agent(script, agent, **options), {"messages": [PROMPT]}

    async def main():
        if not streamed:
            return await graph.ainvoke(start, THREAD)
        return [state async for state in graph.astream(start, THREAD, stream_mode="values")][-1]

    return asyncio.run(main())["messages"][-1].text


PLAYERS = [play_pydantic_ai, play_openai_agents, play_langgraph, play_langgraph_async]
