"""Runs a framework under its own instrumentation, exporting each span as it ends.

In each, `support` calls two tools at once, one of which asks `researcher`; then it stops for an approval, and
is resumed. A model call uses 100 and 10 tokens. All of it happens within a span of the application's.
"""

import sys

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

ORDER = {"order": "A-5521"}
CONTENT = "--no-content" not in sys.argv


def look_up(order: str) -> str:
    """Reads an order."""
    return "Paid."


def refund(order: str) -> str:
    """Pays an order back."""
    return "Refunded."


def pydantic_ai(provider):
    from pydantic_ai import (
        Agent,
        DeferredToolRequests,
        InstrumentationSettings,
        ModelResponse,
        RequestUsage,
        TextPart,
        Tool,
        ToolCallPart,
    )
    from pydantic_ai.models.function import FunctionModel

    def scripted(*turns):
        left = iter(turns)
        usage = {"input_tokens": 100, "output_tokens": 10}
        return FunctionModel(lambda *_: ModelResponse(next(left), usage=RequestUsage(**usage)))

    async def ask(order: str) -> str:
        return (await Agent(scripted([TextPart("Lost.")]), name="researcher").run(order)).output

    Agent.instrument_all(InstrumentationSettings(tracer_provider=provider, include_content=CONTENT))
    calls = [ToolCallPart(name, ORDER) for name in ("ask", "look_up", "refund")]
    support = Agent(
        scripted(calls[:2], calls[2:], [TextPart("Done.")]),
        name="support",
        tools=[ask, look_up, Tool(refund, requires_approval=True)],
        output_type=[str, DeferredToolRequests],
    )
    paused = support.run_sync("A-5521 never came.")
    answers = paused.output.build_results(approve_all=True)
    support.run_sync(message_history=paused.all_messages(), deferred_tool_results=answers)


def langgraph(provider):
    from langchain.agents import create_agent
    from langchain.agents.middleware import HumanInTheLoopMiddleware
    from langchain_core.language_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.types import Command
    from openinference.instrumentation import TraceConfig
    from openinference.instrumentation.langchain import LangChainInstrumentor

    class Scripted(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

    def scripted(*turns):
        usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
        calls = ([{"name": name, "args": ORDER, "id": name} for name in turn] for turn in turns)
        return Scripted(messages=(AIMessage("Well.", tool_calls=one, usage_metadata=usage) for one in calls))

    def ask(order: str) -> str:
        """Asks the researcher."""
        return (
            create_agent(scripted([]), name="researcher").invoke({"messages": [order]})["messages"][-1].text
        )

    hidden = TraceConfig(hide_inputs=not CONTENT, hide_outputs=not CONTENT)
    LangChainInstrumentor().instrument(tracer_provider=provider, config=hidden)
    support = create_agent(
        scripted(["ask", "look_up"], ["refund"], []),
        [ask, look_up, refund],
        name="support",
        middleware=[HumanInTheLoopMiddleware({"refund": True})],
        checkpointer=InMemorySaver(),
    )
    thread = {"configurable": {"thread_id": "1"}}
    support.invoke({"messages": ["A-5521 never came."]}, thread)
    support.invoke(Command(resume={"decisions": [{"type": "approve"}]}), thread)


def openai_agents(provider):
    import httpx2
    from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool, set_trace_processors, trace
    from openai import AsyncOpenAI
    from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

    def scripted(*turns):
        left = iter(turns)

        def reply(request):
            arguments = '{"order": "A-5521", "input": "A-5521"}'
            calls = [
                {"id": name, "type": "function", "function": {"name": name, "arguments": arguments}}
                for name in next(left)
            ]
            message = {"role": "assistant", "content": "Well.", "tool_calls": calls or None}
            usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
            return httpx2.Response(200, json={"id": "1", "choices": [{"message": message}], "usage": usage})

        offline = httpx2.AsyncClient(transport=httpx2.MockTransport(reply))
        client = AsyncOpenAI(api_key="none", base_url="http://127.0.0.1:1", http_client=offline)
        return OpenAIChatCompletionsModel("gpt-4o-mini", client)

    set_trace_processors([])
    OpenAIAgentsInstrumentor().instrument(tracer_provider=provider)
    ask = Agent(name="researcher", model=scripted([])).as_tool("ask", "Asks the researcher.")
    support = Agent(
        name="support",
        model=scripted(["ask", "look_up"], ["refund"], []),
        tools=[ask, function_tool(look_up), function_tool(refund, needs_approval=True)],
    )
    state = Runner.run_sync(support, "A-5521 never came.").to_state()
    state.approve(state.get_interruptions()[0])
    with trace("resumed"):
        Runner.run_sync(support, state)


if __name__ == "__main__":
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter(sys.argv[2])))
    with provider.get_tracer("shop").start_as_current_span("POST /support"):
        globals()[sys.argv[1]](provider)
