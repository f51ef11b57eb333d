"""The simulated people: they hand out work and answer most requests, but leave some for the visitor."""

import asyncio
from contextlib import suppress
from datetime import timedelta
from random import Random

from wakelog import AsyncClient, Conflict, Forbidden, NotFound, Unauthenticated
from wakelog.cli.demo import cast
from wakelog.cli.demo.cast import Assignment
from wakelog.cli.demo.company import post
from wakelog.cli.demo.worker import Worker
from wakelog.model.times import system_clock, timestamp

SECONDS_BETWEEN_JOBS = 2
TIME_TO_ANSWER = timedelta(seconds=45)
REFUND = {"number": 5521, "product": "Ridgeline tent", "amount": 480, "hurried": True}
VISITORS_DOING = (Conflict, Forbidden, NotFound, Unauthenticated)
"""The visitor may stop an agent, answer first, or remove a colleague."""


class Office:
    def __init__(
        self, people: dict[str, AsyncClient], visitor: str, crew: dict[str, Worker], dice: Random
    ) -> None:
        self._people = people
        self._visitor = visitor
        self._crew = crew
        self._dice = dice
        self._conversations: dict[str, str] = {}

    async def open(self) -> None:
        """Starts the day with one of everything."""
        await self._assign(Assignment(cast.job_titled("Refund order"), REFUND), "user_message")
        for title in ("Review pull", "Make banners", "Answer ticket", "Release", "Fix checkout", "Forecast"):
            await self._assign(Assignment(cast.job_titled(title), cast.particulars(self._dice)))

    async def keep_working(self) -> None:
        while True:
            await asyncio.sleep(self._dice.uniform(0.3, 1.7) * SECONDS_BETWEEN_JOBS)
            job = cast.any_job(self._dice)
            with suppress(*VISITORS_DOING):
                if self._crew[job.agent].free:
                    await self._assign(Assignment(job, cast.particulars(self._dice)))
                if self._dice.random() < 0.2:
                    await self._answer_a_request()

    async def _assign(self, assignment: Assignment, trigger: str | None = None) -> None:
        agent, trigger = assignment.job.agent, trigger or assignment.job.trigger
        self._crew[agent].expected = assignment
        try:
            if trigger == "user_message":
                await self._write_to(agent, f"Please {assignment.title[0].lower()}{assignment.title[1:]}.")
            else:
                await post(self._people[cast.MANAGER], f"/agents/{agent}/triggers", trigger=trigger)
        except VISITORS_DOING:
            self._crew[agent].expected = None
            raise

    async def _write_to(self, agent: str, text: str) -> None:
        """The help desk's conversation leaves the visitor out, so its activities show as private."""
        author = self._people[cast.SUPPORTER]
        if agent not in self._conversations:
            members = [] if agent == "helpdesk" else [self._visitor, cast.MANAGER]
            self._conversations[agent] = (await post(author, "/conversations", agent=agent, members=members))[
                "id"
            ]
        await post(author, f"/conversations/{self._conversations[agent]}/messages", text=text)

    async def _answer_a_request(self) -> None:
        manager = self._people[cast.MANAGER]
        pending = [each async for each in manager.items("/approvals", params={"status": "pending"}, limit=50)]
        due = (each for each in pending if each["requested_at"] < timestamp(system_clock() - TIME_TO_ANSWER))
        routine = [each for each in due if str(REFUND["number"]) not in each["title"]]
        # One is always left for the visitor.
        if routine and len(pending) > 1:
            denied = {"answer": "denied", "reason": "Over this month's allowance."}
            answer = denied if self._dice.random() < 0.2 else {"answer": "approved"}
            await post(manager, f"/approvals/{self._dice.choice(routine)['id']}/answer", **answer)
