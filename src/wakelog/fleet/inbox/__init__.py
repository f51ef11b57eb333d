"""Each agent's durable queue, and what puts triggers in it."""
