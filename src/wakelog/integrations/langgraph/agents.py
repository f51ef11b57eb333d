"""What a graph's model gets: the activity tools, and reminders."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from langchain import agents
from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import HumanMessage
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.graph.state import CompiledStateGraph

from wakelog.client.agent import Agent, AsyncAgent
from wakelog.integrations.bridge import Bridge, Options
from wakelog.integrations.langgraph.graphs import FRAMEWORK, watched

Request = ModelRequest[Any]
Response = ModelResponse[Any]


def create_agent(
    model: Any,
    tools: Sequence[Any] | None = None,
    *,
    agent: Agent | AsyncAgent | None = None,
    **settings: Any,
) -> CompiledStateGraph[Any, Any, Any, Any]:
    """LangChain's `create_agent`, watched, with activity tools and reminders. It takes `Options` too."""
    options = {name: settings.pop(name) for name in Options.__annotations__ if name in settings}
    bridge = Bridge(FRAMEWORK, agent, **options)
    middleware = [*settings.pop("middleware", ()), *([Activities(bridge)] if bridge.tools else [])]
    return watched(agents.create_agent(model, tools, middleware=middleware, **settings), bridge)


def activity_tools(agent: Agent | AsyncAgent | None = None) -> list[BaseTool]:
    """For a graph of your own: bind these to its model, and give them to its tool node."""
    return _tools(Bridge(FRAMEWORK, agent))


def reminders_node(agent: Agent | AsyncAgent | None = None) -> Callable[[Any], dict[str, Any]]:
    """For a graph of your own: a node to put before the model's. It adds reminders to `messages`."""
    reminders = Bridge(FRAMEWORK, agent).reminders

    def remind(state: Any) -> dict[str, Any]:
        due = reminders.take()
        reminders.shown(due)
        return {"messages": [HumanMessage(due.text)]} if due else {}

    return remind


class Activities(AgentMiddleware[Any, Any]):
    """Wraps the model's call and adds no node, which would count against the graph's recursion limit."""

    def __init__(self, bridge: Bridge) -> None:
        self.tools = _tools(bridge)
        self._reminders = bridge.reminders

    def wrap_model_call(self, request: Request, handler: Callable[[Request], Response]) -> Response:
        if not (due := self._reminders.take()):
            return handler(request)
        reminder = HumanMessage(due.text)
        response = handler(request.override(messages=[*request.messages, reminder]))
        self._reminders.shown(due)
        return ModelResponse([reminder, *response.result], response.structured_response)

    async def awrap_model_call(
        self, request: Request, handler: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        if not (due := await self._reminders.take_async()):
            return await handler(request)
        reminder = HumanMessage(due.text)
        response = await handler(request.override(messages=[*request.messages, reminder]))
        await self._reminders.shown_async(due)
        return ModelResponse([reminder, *response.result], response.structured_response)


def _tools(bridge: Bridge) -> list[BaseTool]:
    return [StructuredTool.from_function(tool, parse_docstring=True) for tool in bridge.tools]
