"""A simulated agent. It has no model, but it talks to Wakelog just as a real one does."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta
from random import Random

from wakelog import AsyncActivity, AsyncAgent, Conflict, Held, Item, Task
from wakelog.cli.demo import cast
from wakelog.cli.demo.cast import Assignment

FAILURE_RATE = 0.02
MOST_WAITING = 2
CHECK_IN = timedelta(seconds=90)


class ToolError(Exception):
    """A failure that is part of the show."""


@dataclass
class Case:
    """An assignment that has been taken up."""

    assignment: Assignment
    task: Task
    activity: AsyncActivity
    conversation: str | None


class Worker:
    def __init__(self, id: str, agent: AsyncAgent, crew: dict[str, "Worker"], dice: Random) -> None:
        self.id = id
        self.agent = agent
        self.expected: Assignment | None = None
        """What the next trigger is about, where a real agent would read that from the trigger."""
        self.busy = False
        self._crew = crew
        self._dice = dice
        self._waiting: dict[str | None, Case] = {}

    @property
    def free(self) -> bool:
        return not (self.busy or self.expected) and len(self._waiting) < MOST_WAITING

    async def handle(self, item: Item) -> None:
        self.busy = True
        try:
            if item.kind != "trigger":
                await self._follow_up(item)
            elif item.trigger == "initial":
                self.agent.indexed_memory(chunks=self._dice.randint(20, 300))
            else:
                await self._take_up(item)
        finally:
            self.busy = False

    async def _take_up(self, item: Item) -> None:
        expected, self.expected = self.expected, None
        assignment = expected or Assignment(cast.any_job(self._dice, self.id), cast.particulars(self._dice))
        if item.conversation:
            confession = f"I am only simulated, so I take that to mean: {assignment.title}."
            await self.agent.reply(item, "On it." if expected else confession)
        link = f"https://work.larkspur.example/{assignment.facts['number']}"
        activity = await self.agent.activity(assignment.title, resource_url=link)
        case = Case(assignment, self.agent.task(assignment.title), activity, item.conversation)
        async with case.task:
            try:
                await self._work(case, hurried=assignment.facts.get("hurried", False))
            except (ToolError, Held) as trouble:
                await activity.fail(str(trouble))
                raise
            if not await self._set_aside(case):
                await self._finish(case)

    async def _work(self, case: Case, *, hurried: bool) -> None:
        job = case.assignment.job
        async with case.task.run() as run:
            if job.credential:
                run.log("credential.accessed", payload={"credential": job.credential})
            for tool in job.tools.split():
                seconds = 0.3 if hurried else self._dice.uniform(3, 8)
                await asyncio.sleep(seconds)
                run.tool_call(tool, ms=seconds * 1000)
                run.usage(**cast.usage_of(job, self._dice, share=0.1))
                await case.activity.progress(case.assignment.worded(cast.TOOL_NOTES[tool]))
            if not hurried and self._dice.random() < FAILURE_RATE:
                raise ToolError(self._dice.choice(cast.FAULTS))
            if job.deploys:
                for verb in ("started", "completed"):
                    run.log(f"deployment.{verb}", payload={"environment": "production"})
            run.checkpoint = f"https://checkpoints.larkspur.example/{run.id}"

    async def _set_aside(self, case: Case) -> bool:
        """Whether the work now waits for a person."""
        job, worded = case.assignment.job, case.assignment.worded
        if job.asks:
            question, amount = worded(job.asks), case.assignment.facts["amount"]
            await self.agent.ask(
                question, detail=worded(job.because), amount_usd=amount, activity=case.activity.id
            )
            case.task.pause("Waiting for approval.")
        elif job.waits:
            await case.activity.wait("reply", check_in=CHECK_IN, note=worded(job.waits))
            case.task.pause("Waiting for a reply.")
        else:
            return False
        self._waiting[case.activity.id] = case
        return True

    async def _follow_up(self, item: Item) -> None:
        case = self._waiting.get(item.activity)
        if case is None:
            return
        if item.kind == "refresh" or (item.kind == "reminder" and case.assignment.job.asks):
            await asyncio.sleep(1.5)
            await case.activity.progress("Checked again: there is no answer yet.")
            return
        del self._waiting[item.activity]
        if item.kind == "approval" and not (await self.agent.get_approval(item.detail["approval"])).approved:
            case.task.cancel("It was not approved.")
            await case.activity.cancel("It was not approved, so I dropped it.")
            return
        case.task.resume()
        await asyncio.sleep(1.5)
        await self._finish(case)

    async def _finish(self, case: Case) -> None:
        job, outcome = case.assignment.job, case.assignment.worded(case.assignment.job.outcome)
        if job.hands_to and self._crew[job.hands_to].free:
            await self._hand_over(case, self._crew[job.hands_to])
        case.task.complete(outcome)
        await case.activity.done(outcome)
        if case.conversation:
            await self.agent.reply(case.conversation, outcome)
        if self._dice.random() < 0.1:
            self.agent.compacted(tokens_before=self._dice.randint(120_000, 190_000), tokens_after=14_000)

    async def _hand_over(self, case: Case, other: "Worker") -> None:
        team = cast.team_of(other.id)
        facts = case.assignment.facts | {"hurried": False}
        other.expected = Assignment(cast.any_job(self._dice, other.id), facts)
        try:
            await self.agent.message(other.id, other.expected.title)
        except Conflict:
            # The visitor has stopped it.
            other.expected = None
        else:
            case.task.delegate(other.id, team=None if team == cast.team_of(self.id) else team)
