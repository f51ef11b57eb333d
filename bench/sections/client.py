"""What the Python client costs the agent that uses it."""

import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from itertools import repeat
from typing import Any, Self
from unittest.mock import patch

import wakelog
from bench.harness import Bench
from bench.timing import Latency, milliseconds

Call = Callable[[], Awaitable[object]]

EVENTS = 20_000
RUNS = 200
RESTED_RUNS = 7
REST_SECONDS = 1.1
IMPORT = "import time; began = time.perf_counter(); import wakelog; print(time.perf_counter() - began)"


def run(bench: Bench) -> None:
    imports = [float(subprocess.check_output([sys.executable, "-c", IMPORT])) * 1000 for _ in range(9)]
    bench.results.latency("import wakelog", Latency(imports), under=100)
    with (
        bench.serve(empty=True) as server,
        tempfile.TemporaryDirectory() as spool,
        patch.dict(os.environ, WAKELOG_SPOOL=spool, PYDANTIC_AI_NO_VERSION_CHECK="1"),
    ):
        server.api.post("/api/v1/agents", {"id": "bench", "name": "Bench"})
        key = server.new_key(agent="bench")
        with wakelog.Agent(server.url, key) as agent, wakelog.Client(server.url, server.key) as client:
            time_log(bench, agent)
            agent.flush(60)
            bench.results.check("events logged", client.stats("category:deployment")[0].count, EVENTS)
            for name, pair in FRAMEWORKS.items():
                asyncio.run(time_adapter(bench, name, *pair(agent)))
            agent.flush(60)
            runs = client.stats("type:run.ended status:completed")[0].count
            bench.results.check("runs reported", runs, len(FRAMEWORKS) * (RUNS + RESTED_RUNS))


def time_log(bench: Bench, agent: wakelog.Agent) -> None:
    def log() -> None:
        agent.log("deployment.completed", note="Shipped 4.2", payload={"environment": "production"})

    calls = Latency([milliseconds(log) * 1000 for _ in range(EVENTS)])
    note = f"mean {statistics.mean(calls.samples):.0f} µs, p95 {calls.p95:.0f} µs, while they are being sent"
    bench.results.add("agent.log", calls.median, "µs", under=50, note=note)


async def time_adapter(bench: Bench, name: str, bare: Call, reported: Call) -> None:
    """One model turn with and without the adapter. Offering the activity tools counts as its cost."""
    pairs = [(await timed(bare), await timed(reported)) for _ in range(RUNS)]
    rested = [
        (await timed(bare, REST_SECONDS / 2), await timed(reported, REST_SECONDS / 2))
        for _ in range(RESTED_RUNS)
    ]
    note = f"on top of {statistics.median(without for without, _ in pairs):.1f} ms"
    bench.results.add(f"{name} adapter, a run", extra(pairs), "ms", under=2, note=note)
    note = "it first asks the server about holds and reminders"
    bench.results.add(f"{name} adapter, a run after a rest", extra(rested), "ms", note=note)


def extra(pairs: list[tuple[float, float]]) -> float:
    return statistics.median(reported - bare for bare, reported in pairs)


async def timed(call: Call, after: float = 0) -> float:
    await asyncio.sleep(after)
    started = time.perf_counter()
    await call()
    return (time.perf_counter() - started) * 1000


def pydantic_ai(agent: wakelog.Agent) -> tuple[Call, Call]:
    from pydantic_ai import Agent
    from pydantic_ai.models.test import TestModel

    from wakelog.integrations.pydantic_ai import Wakelog

    bare = Agent(TestModel(call_tools=[]), name="bench")
    reported = Agent(TestModel(call_tools=[]), name="bench", capabilities=[Wakelog(agent)])
    return lambda: bare.run("Hello"), lambda: reported.run("Hello")


def openai_agents(agent: wakelog.Agent) -> tuple[Call, Call]:
    from agents import Agent, Usage, set_trace_processors
    from agents.run import get_default_agent_runner
    from agents.testing import ScriptedModel, assistant_message

    from wakelog.integrations.openai_agents import instrument

    def worker() -> Agent[Any]:
        usage = Usage(requests=1, input_tokens=120, output_tokens=30)
        turns = repeat([assistant_message("Hi")], RUNS + RESTED_RUNS)
        return Agent(name="bench", model=ScriptedModel(turns, default_usage=usage))

    set_trace_processors([])
    bare, undo = get_default_agent_runner(), instrument(agent)
    reported, one, other = get_default_agent_runner(), worker(), worker()
    undo()
    return lambda: bare.run(one, "Hello"), lambda: reported.run(other, "Hello")


def langgraph(agent: wakelog.Agent) -> tuple[Call, Call]:
    from langchain import agents
    from langchain_core.language_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage

    from wakelog.integrations.langgraph import create_agent

    class Scripted(GenericFakeChatModel):
        def bind_tools(self, tools: Any, **options: Any) -> Self:
            return self

    usage = {"input_tokens": 120, "output_tokens": 30, "total_tokens": 150}
    model = Scripted(messages=iter(lambda: AIMessage("Hi", usage_metadata=usage), None))
    bare, reported = agents.create_agent(model), create_agent(model, agent=agent)
    hello: Any = {"messages": ["Hello"]}
    return lambda: bare.ainvoke(hello), lambda: reported.ainvoke(hello)


FRAMEWORKS = {"Pydantic AI": pydantic_ai, "OpenAI Agents": openai_agents, "LangGraph": langgraph}
