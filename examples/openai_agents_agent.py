"""The OpenAI Agents SDK with the adapter. A scripted model stands in for a real one.

    WAKELOG_KEY=AGENT_KEY python examples/openai_agents_agent.py [--refund]

With --refund it waits until someone answers on the Approvals page.
"""

import sys

from agents import Agent, Runner, Usage, function_tool, set_trace_processors
from agents.testing import ScriptedModel, assistant_message, function_call

from wakelog.integrations.openai_agents import instrument

instrument()

set_trace_processors([])  # The SDK would send its own traces to OpenAI.


def scripted(*turns: object) -> ScriptedModel:
    usage = Usage(requests=1, input_tokens=120, output_tokens=30, total_tokens=150)
    return ScriptedModel([[turn] for turn in turns], default_usage=usage)


@function_tool(needs_approval=True)
def refund(order: str) -> str:
    """Pays an order back."""
    print(f"Refunded {order}.")
    return "Refunded."


researcher = Agent(name="researcher", model=scripted(assistant_message("Lost in transit.")))

support = Agent(
    name="support",
    tools=[researcher.as_tool("trace_parcel", "Finds out where an order is."), refund],
    model=scripted(
        function_call("trace_parcel", {"input": "Where is A-5521?"}, call_id="1"),
        *([function_call("refund", {"order": "A-5521"}, call_id="2")] if "--refund" in sys.argv else []),
        function_call("open_activity", {"title": "Claim the lost parcel from the carrier"}, call_id="3"),
        assistant_message("The parcel was lost. I am following it up."),
    ),
)

print(Runner.run_sync(support, "My order A-5521 never came.").final_output)
