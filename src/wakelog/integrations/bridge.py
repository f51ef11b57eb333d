"""What every adapter needs from Wakelog. Nothing here lets an outage break a run or approve a call."""

import asyncio
import logging
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, TypedDict, Unpack

from wakelog.client.agent import Agent, AsyncAgent
from wakelog.client.approvals import AsyncApproval
from wakelog.client.blocking import finish
from wakelog.client.values import plain
from wakelog.integrations.activity_tools import ActivityTools, ClientDesk
from wakelog.integrations.framework_run import FrameworkRun
from wakelog.integrations.reminders import Reminders
from wakelog.model.events import encode
from wakelog.model.problems import Problem
from wakelog.model.redaction import redact_json

logger = logging.getLogger("wakelog")

PATIENCE = 2.0


class Options(TypedDict, total=False):
    activities: bool
    """Whether the model gets the activity tools and reminders. True by default."""
    approvals: bool
    """Whether the framework's approval pauses go to Wakelog's queue. True by default."""
    show_arguments: bool
    """Whether an approval shows the call's arguments, which puts them in the log. False by default."""


class Question(NamedTuple):
    title: str
    arguments: Any

    @classmethod
    def about_tool(cls, tool: str, arguments: Any) -> "Question":
        return cls(f"Allow a call of {tool}?", arguments)


class Verdict(NamedTuple):
    approved: bool
    explanation: str = ""


class Bridge:
    def __init__(self, framework: str, agent: Agent | AsyncAgent | None, **options: Unpack[Options]) -> None:
        if unknown := options.keys() - Options.__annotations__:
            raise TypeError(
                f"Unknown option {min(unknown)!r}. There are {', '.join(Options.__annotations__)}."
            )
        url, key = (agent.address.url, agent.address.key) if agent else (None, None)
        self.agent = Agent(url, key, patience=PATIENCE)
        self._async_agent = AsyncAgent(url, key, patience=PATIENCE)
        activities = options.get("activities", True)
        self.tools = ActivityTools(ClientDesk(self.agent)).all() if activities else []
        self.reminders = Reminders(self.agent, wanted=activities)
        self.approvals = options.get("approvals", True)
        self._show_arguments = options.get("show_arguments", False)
        self.run = partial(FrameworkRun, self.agent, framework)

    async def decide(self, questions: Sequence[Question]) -> list[Verdict]:
        return await asyncio.gather(*(self._decide(self._async_agent, question) for question in questions))

    def decide_blocking(self, questions: Sequence[Question]) -> list[Verdict]:
        """Asks them all before it waits for any, so that a person sees them together."""
        asked = [finish(self._ask(self.agent._twin, question)) for question in questions]
        return [finish(_verdict(approval)) for approval in asked]

    async def _decide(self, agent: AsyncAgent, question: Question) -> Verdict:
        return await _verdict(await self._ask(agent, question))

    async def _ask(self, agent: AsyncAgent, question: Question) -> AsyncApproval | Problem:
        try:
            return await agent.ask(question.title, detail=self._detail(question.arguments))
        except Problem as problem:
            return problem

    def _detail(self, arguments: Any) -> str | None:
        if not self._show_arguments or arguments is None:
            return None
        shown = redact_json(plain(arguments))
        return shown if isinstance(shown, str) else encode(shown).decode()


async def _verdict(approval: AsyncApproval | Problem) -> Verdict:
    try:
        if isinstance(approval, Problem):
            raise approval
        await approval.wait()
    except Problem as problem:
        logger.error("A call was refused, because nobody could be asked. %s", problem.detail)
        return Verdict(
            False, "This call needs a person's approval, and nobody could be asked. It was not made."
        )
    if approval.approved:
        return Verdict(True)
    if approval.status == "expired":
        return Verdict(False, "Nobody approved this call in time. It was not made.")
    return Verdict(False, f"A person denied this call. {approval.reason or ''}".rstrip())
