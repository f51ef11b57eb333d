"""The activity tools, as plain functions. Their docstrings are what a model reads."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import wraps
from typing import Any, Literal, ParamSpec, Protocol

from wakelog.client.agent import Agent
from wakelog.client.blocking import finish
from wakelog.model.activities import Activity, WaitingFor
from wakelog.model.problems import Problem, Unavailable

P = ParamSpec("P")


def _never_failing(tool: Callable[P, str]) -> Callable[P, str]:
    @wraps(tool)
    def call(*args: P.args, **kwargs: P.kwargs) -> str:
        try:
            return tool(*args, **kwargs)
        except Unavailable:
            return "Activities cannot be reached just now. Go on with the work, and try again later."
        except Problem as problem:
            return f"Not done: {problem.detail}"
        except (OverflowError, ValueError) as error:
            return f"Not done: {error}"

    return call


class Desk(Protocol):
    """Where the tools keep activities: through the client, or in the server itself for MCP."""

    def now(self) -> datetime: ...
    def open(self, title: str, resource_url: str | None) -> Activity: ...
    def update(self, id: str, **update: Any) -> Activity: ...
    def still_open(self) -> list[Activity]: ...


class ClientDesk:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    def now(self) -> datetime:
        return datetime.now(UTC)

    def open(self, title: str, resource_url: str | None) -> Activity:
        return self._agent.activity(title, resource_url=resource_url).state

    def update(self, id: str, **update: Any) -> Activity:
        activity = self._agent.get_activity(id)
        finish(activity._twin._update(**update))
        return activity.state

    def still_open(self) -> list[Activity]:
        return [activity.state for activity in self._agent.activities()]


class ActivityTools:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def all(self) -> list[Callable[..., str]]:
        tools: list[Callable[..., str]] = [
            self.open_activity,
            self.update_activity,
            self.close_activity,
            self.list_activities,
        ]
        return [_never_failing(tool) for tool in tools]

    def open_activity(self, title: str, resource_url: str | None = None) -> str:
        """Open an activity, so that people can follow work that will outlast this reply: a review, a wait
        for someone, an outcome to check later. Open none for work that you finish in this reply.

        Args:
            title: What the work is, in a few words.
            resource_url: A link to what it concerns, such as a pull request or an order.
        """
        return f"Opened the activity {self._desk.open(title, resource_url).id}."

    def update_activity(
        self, id: str, note: str, waiting_for: WaitingFor | None = None, check_in_minutes: int = 60
    ) -> str:
        """Record progress on an activity, or that it is waiting. Answer a reminder with this or by closing.

        Args:
            id: The activity's id.
            note: What has happened since the last update.
            waiting_for: What it waits for. Leave it out if you are working on it.
            check_in_minutes: When to be reminded of a waiting activity, at most 2880.
        """
        review_at = self._desk.now() + timedelta(minutes=check_in_minutes) if waiting_for else None
        status = "waiting" if waiting_for else "running"
        activity = self._desk.update(
            id, status=status, note=note, waiting_for=waiting_for, review_at=review_at
        )
        return f"The activity is {activity.status}."

    def close_activity(self, id: str, outcome: Literal["done", "failed", "cancelled"], summary: str) -> str:
        """Close an activity for good, once the work is finished, has failed or is no longer needed.

        Args:
            id: The activity's id.
            outcome: How it ended.
            summary: The result, or why there is none.
        """
        return f"The activity is {self._desk.update(id, status=outcome, summary=summary).status}."

    def list_activities(self) -> str:
        """List your open activities, with their ids."""
        lines = [f"{found.id} ({found.status}): {found.title}" for found in self._desk.still_open()]
        return "\n".join(lines) or "You have no open activities."
