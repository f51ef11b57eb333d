"""The activity tools, as plain functions. Their docstrings are what a model reads."""

from collections.abc import Callable
from functools import wraps
from typing import Literal, ParamSpec

from wakelog.client.agent import Agent
from wakelog.model.activities import WaitingFor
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


class ActivityTools:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent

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
        return f"Opened the activity {self._agent.activity(title, resource_url=resource_url).id}."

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
        activity = self._agent.get_activity(id)
        if waiting_for:
            activity.wait(waiting_for, check_in=check_in_minutes * 60, note=note)
        else:
            activity.resume(note)
        return f"The activity is {activity.status}."

    def close_activity(self, id: str, outcome: Literal["done", "failed", "cancelled"], summary: str) -> str:
        """Close an activity for good, once the work is finished, has failed or is no longer needed.

        Args:
            id: The activity's id.
            outcome: How it ended.
            summary: The result, or why there is none.
        """
        activity = self._agent.get_activity(id)
        {"done": activity.done, "failed": activity.fail, "cancelled": activity.cancel}[outcome](summary)
        return f"The activity is {activity.status}."

    def list_activities(self) -> str:
        """List your open activities, with their ids."""
        lines = [f"{found.id} ({found.status}): {found.title}" for found in self._agent.activities()]
        return "\n".join(lines) or "You have no open activities."
