"""A Pydantic AI agent that reports a task through the plain client. It needs no model key.

WAKELOG_KEY=AGENT_KEY python examples/pydantic_ai_task.py
"""

from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel

import wakelog

designer = Agent(TestModel(custom_output_text="Ship faster, sleep better."))


@designer.tool_plain
def brand_voice() -> str:
    """How the brand speaks."""
    return "Short, warm and plain."


agent = wakelog.Agent()

with agent.task("Launch landing page") as task, task.run() as run:
    result = designer.run_sync("Write a headline for the landing page.")
    run.usage(
        result.response.model_name,
        input_tokens=result.usage.input_tokens,
        output_tokens=result.usage.output_tokens,
    )
    run.checkpoint = "https://example.com/checkpoints/landing-page"
    agent.log("deployment.completed", note="Published the headline", payload={"environment": "preview"})

print(result.output)
