"""LangGraph with the adapter. A scripted model stands in for a real one.

    WAKELOG_KEY=AGENT_KEY python examples/langgraph_agent.py [--refund]

With --refund it waits until someone answers on the Approvals page.
"""

import sys
from typing import Any, Self

from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver

from wakelog.integrations.langgraph import create_agent

USAGE = {"input_tokens": 120, "output_tokens": 30, "total_tokens": 150}


class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools: Any, **options: Any) -> Self:
        return self


def say(text: str) -> AIMessage:
    return AIMessage(text, usage_metadata=USAGE)


def call(tool: str, **arguments: str) -> AIMessage:
    return AIMessage("", tool_calls=[{"name": tool, "args": arguments, "id": tool}], usage_metadata=USAGE)


researcher = create_agent(Scripted(messages=iter([say("Lost in transit.")])), name="researcher")


def trace_parcel(order: str) -> str:
    """Finds out where an order is."""
    return researcher.invoke({"messages": [f"Where is {order}?"]})["messages"][-1].text


def refund(order: str) -> str:
    """Pays an order back."""
    print(f"Refunded {order}.")
    return "Refunded."


turns = [
    call("trace_parcel", order="A-5521"),
    *([call("refund", order="A-5521")] if "--refund" in sys.argv else []),
    call("open_activity", title="Claim the lost parcel from the carrier"),
    say("The parcel was lost. I am following it up."),
]
support = create_agent(
    Scripted(messages=iter(turns)),
    [trace_parcel, refund],
    name="support",
    middleware=[HumanInTheLoopMiddleware({"refund": True})],
    checkpointer=InMemorySaver(),
)

result = support.invoke({"messages": ["My order A-5521 never came."]}, {"configurable": {"thread_id": "1"}})
print(result["messages"][-1].text)
