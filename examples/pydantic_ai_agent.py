"""Pydantic AI with the adapter. A scripted model stands in for a real one.

    WAKELOG_KEY=AGENT_KEY python examples/pydantic_ai_agent.py [--refund]

With --refund it waits until someone answers on the Approvals page.
"""

import sys

from pydantic_ai import Agent, ModelMessage, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import AgentInfo, FunctionModel

from wakelog.integrations.pydantic_ai import Wakelog


def scripted(*turns: TextPart | ToolCallPart) -> FunctionModel:
    remaining = iter(turns)

    def reply(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
        return ModelResponse([next(remaining)])

    return FunctionModel(reply, model_name="scripted")


researcher = Agent(scripted(TextPart("Lost in transit.")), name="researcher", capabilities=[Wakelog()])

support = Agent(
    scripted(
        ToolCallPart("trace_parcel", {"order": "A-5521"}),
        *([ToolCallPart("refund", {"order": "A-5521"})] if "--refund" in sys.argv else []),
        ToolCallPart("open_activity", {"title": "Claim the lost parcel from the carrier"}),
        TextPart("The parcel was lost. I am following it up."),
    ),
    name="support",
    capabilities=[Wakelog()],
)


@support.tool_plain
async def trace_parcel(order: str) -> str:
    """Finds out where an order is."""
    return (await researcher.run(f"Where is {order}?")).output


@support.tool_plain(requires_approval=True)
def refund(order: str) -> str:
    """Pays an order back."""
    print(f"Refunded {order}.")
    return "Refunded."


print(support.run_sync("My order A-5521 never came.").output)
