"""LangGraph: `watch(graph)` for any compiled graph, or `create_agent` in place of LangChain's."""

from wakelog.integrations.langgraph.agents import activity_tools, create_agent, reminders_node
from wakelog.integrations.langgraph.graphs import watch

__all__ = ["activity_tools", "create_agent", "reminders_node", "watch"]
