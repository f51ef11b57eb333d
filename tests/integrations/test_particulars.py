"""What only one framework has."""

import asyncio
from typing import TypedDict

import agents
import pydantic_ai
import pytest
from langchain.agents.middleware import HumanInTheLoopMiddleware, SummarizationMiddleware
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt
from pydantic_ai.capabilities import AbstractCapability, CompactionResult
from pydantic_ai.messages import CompactionPart

from tests.integrations.frameworks import (
    THREAD,
    Call,
    ChatModel,
    Script,
    look_up,
    openai_model,
    play_langgraph,
    pydantic_model,
)
from wakelog.integrations.langgraph import activity_tools, create_agent, reminders_node, watch
from wakelog.integrations.openai_agents import instrument
from wakelog.integrations.pydantic_ai import Wakelog


class Summarise(AbstractCapability):
    async def compact_history(self, ctx, request):
        part = CompactionPart(content="So far, so good.")
        messages = [pydantic_ai.ModelResponse([part]), pydantic_ai.ModelRequest.user_text_prompt("Go on.")]
        usage = pydantic_ai.RequestUsage(input_tokens=500, output_tokens=7)
        return CompactionResult(messages=messages, part=part, handler="test", usage=usage)


def test_pydantic_ai_reports_a_compaction_and_what_it_cost(own_rig):
    def tidy(ctx: pydantic_ai.RunContext) -> str:
        ctx.request_compaction()
        return "Asked."

    model = pydantic_model(Script([Call("tidy", {}), "Done."]))
    worker = pydantic_ai.Agent(model, tools=[tidy], capabilities=[Summarise(), Wakelog(own_rig.agent)])
    result = asyncio.run(worker.run("Hello"))
    [compaction] = own_rig.logged("type:lifecycle.compactify")
    assert compaction.payload == {"summary_tokens": 7}
    assert own_rig.client.stats("category:run")[0].tokens == result.usage.total_tokens == 727


def test_a_pydantic_ai_agents_own_tool_keeps_its_name(own_rig):
    def open_activity(title: str) -> str:
        return "The agent's own."

    script = Script([Call("open_activity", {"title": "Swim"}), "Done."])
    worker = pydantic_ai.Agent(
        pydantic_model(script), tools=[open_activity], capabilities=[Wakelog(own_rig.agent)]
    )
    asyncio.run(worker.run("Hello"))
    assert "The agent's own." in script.shown[1]
    assert own_rig.agent.activities() == []


def test_pydantic_ai_runs_of_one_agent_at_once_stay_apart(own_rig):
    worker = pydantic_ai.Agent(pydantic_model(Script(["Hi."] * 5)), capabilities=[Wakelog(own_rig.agent)])

    async def main():
        await asyncio.gather(*(worker.run("Hello") for _ in range(5)))

    asyncio.run(main())
    assert [event.payload["tokens"] for event in own_rig.logged("type:run.ended")] == [110] * 5
    assert own_rig.logged("category:delegation") == []


def test_a_pydantic_ai_run_that_is_stepped_through_files_its_tools_events(own_rig):
    def publish() -> str:
        return own_rig.agent.log("deployment.completed")[:]

    model = pydantic_model(Script([Call("publish", {}), "Done."]))
    worker = pydantic_ai.Agent(model, tools=[publish], capabilities=[Wakelog(own_rig.agent)])

    async def main():
        async with worker.iter("Hello") as steps:
            async for _ in steps:
                pass

    asyncio.run(main())
    events = own_rig.logged()
    assert [event.verb for event in events] == ["started", "usage", "completed", "usage", "ended"]
    assert len({event.run for event in events}) == 1


def test_an_openai_handoff_is_a_delegation_and_the_callers_hooks_still_run(own_rig):
    heard, script = [], Script(["Paid.", "Paid."])

    class Hooks(agents.RunHooks):
        async def on_handoff(self, context, from_agent, to_agent):
            heard.append(to_agent.name)

    billing = agents.Agent("billing", model=openai_model(script))
    triage = agents.Agent(
        "triage", model=openai_model(Script([Call("transfer_to_billing", {})])), handoffs=[billing]
    )
    undo = instrument(own_rig.agent)
    result = asyncio.run(agents.Runner.run(triage, "Hello", hooks=Hooks()))
    undo()
    assert (result.last_agent is billing, heard) == (True, ["billing"])
    assert "open_activity" in script.tools
    assert [event.payload for event in own_rig.logged("category:delegation")] == [
        {"from": "triage", "to": "billing"}
    ]
    asyncio.run(agents.Runner.run(billing, "Hello"))
    assert (script.tools, len(own_rig.logged("type:run.started"))) == ([], 1)


class Order(TypedDict, total=False):
    answer: object


def one_step(node, name="shipper", **options):
    return StateGraph(Order).add_node("step", node).add_edge(START, "step").compile(name=name, **options)


@pytest.mark.parametrize(("answer", "resumed_with"), [("approved", True), ("denied", False)])
def test_a_plain_interrupt_resumes_with_a_boolean_also_from_a_subgraph(own_rig, answer, resumed_with):
    inner = one_step(lambda state: {"answer": interrupt("Ship to Zanzibar?")}, name=None)
    graph = watch(one_step(inner, checkpointer=InMemorySaver()), own_rig.agent).with_config(THREAD)
    with own_rig.answering(answer) as seen:
        assert graph.invoke({}) == {"answer": resumed_with}
    assert seen[0]["title"] == "Allow shipper to go on?"
    assert own_rig.logged("Zanzibar") == []


def test_an_interrupt_that_wants_more_than_a_yes_is_left_to_the_caller(own_rig):
    graph = one_step(
        lambda state: {"answer": interrupt("Name?", response_schema=str)}, checkpointer=InMemorySaver()
    )
    assert watch(graph, own_rig.agent).invoke({}, THREAD)["__interrupt__"][0].value == "Name?"
    assert own_rig.logged("category:approval") == []


def test_langchains_pause_for_each_call_is_answered_too(own_rig):
    script = Script([Call("refund", {"order": "1"}), Call("refund", {"order": "2"}), "Done."])
    middleware = [HumanInTheLoopMiddleware({"refund": True}, interrupt_mode="per_call")]
    with own_rig.answering("denied", "approved"):
        play_langgraph(script, own_rig.agent, middleware=middleware)
    assert script.refunds == ["2"]


def test_a_graph_in_a_tool_is_a_sub_agent_even_if_it_is_not_watched(own_rig):
    model = ChatModel(script=Script(["Lost."]))
    helper = one_step(lambda state: {"answer": model.invoke("Where?").text}, name="researcher")

    @tool
    def research() -> str:
        """Asks the researcher."""
        return (RunnableLambda(dict) | helper).invoke({})["answer"]

    support = create_agent(
        ChatModel(script=Script([Call("research", {}), "Done."])), [research], agent=own_rig.agent
    )
    support.invoke({"messages": ["Hello"]})
    ended = [
        (event.payload.get("name"), event.payload["tokens"]) for event in own_rig.logged("type:run.ended")
    ]
    assert ended == [("researcher", 110), (None, 220)]
    assert len(own_rig.logged("category:delegation")) == 1


def test_langchains_summary_is_a_compaction(own_rig):
    summariser = SummarizationMiddleware(
        ChatModel(script=Script(["So far."])), trigger=("messages", 4), keep=("messages", 2)
    )
    script = Script([Call("look_up", {"order": "1"}), Call("look_up", {"order": "2"}), "Done."])
    graph = create_agent(ChatModel(script=script), [look_up], middleware=[summariser], agent=own_rig.agent)
    graph.invoke({"messages": ["Hello"]})
    assert len(own_rig.logged("type:lifecycle.compactify")) == 1
    assert own_rig.client.stats("category:run")[0].tokens == 440


def test_a_stream_that_is_abandoned_is_a_killed_run(own_rig):
    stream = watch(one_step(lambda state: {"answer": 1}), own_rig.agent).stream({})
    next(stream)
    own_rig.agent.log("note.outside")
    stream.close()
    assert [(event.type, bool(event.run)) for event in own_rig.logged()] == [
        *(("run.started", True), ("note.outside", False), ("run.killed", True))
    ]


def test_batches_and_event_streams_are_runs_too(own_rig):
    graph = watch(one_step(lambda state: {"answer": 1}), own_rig.agent)

    async def names():
        return {event["name"] async for event in graph.astream_events({})}

    assert graph.batch([{}, {}]) == [{"answer": 1}] * 2
    assert asyncio.run(names()) == {"shipper", "step"}
    assert [event.status for event in own_rig.logged("type:run.ended")] == ["completed"] * 3


def test_a_pause_that_a_node_deals_with_itself_asks_nobody(own_rig):
    inner = one_step(lambda state: {"answer": interrupt("Sure?")}, name=None, checkpointer=InMemorySaver())

    def node(state):
        return {"answer": "__interrupt__" in inner.invoke({}, {"configurable": {"thread_id": "own"}})}

    graph = watch(one_step(node, checkpointer=InMemorySaver()), own_rig.agent)
    assert graph.invoke({}, THREAD) == {"answer": True}
    assert own_rig.logged("category:approval") == []


def test_a_graph_of_ones_own_can_have_the_tools_and_reminders(own_rig):
    own_rig.owner.post("/agents/designer/start")
    activity_tools(own_rig.agent)[0].invoke({"title": "Chase the carrier"})
    [activity] = own_rig.agent.activities()
    own_rig.owner.post(f"/activities/{activity.id}/refresh")
    builder = (
        StateGraph(MessagesState).add_node("remind", reminders_node(own_rig.agent)).add_edge(START, "remind")
    )
    assert activity.id in builder.compile().invoke({"messages": []})["messages"][0].text
