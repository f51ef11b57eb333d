"""Reminders and refresh requests, taken from the inbox just before a model's turn."""

import asyncio
import time
from contextlib import suppress
from typing import NamedTuple

from wakelog.client import inbox, scope
from wakelog.client.agent import Agent
from wakelog.client.blocking import finish
from wakelog.integrations.framework_run import active_run
from wakelog.model.problems import Problem

LOOK_EVERY_SECONDS = 1.0
REST_AFTER_TROUBLE_SECONDS = 30.0
AT_ONCE = 20


class Due(NamedTuple):
    ids: list[str]
    text: str


class Reminders:
    def __init__(self, agent: Agent, *, wanted: bool) -> None:
        self._agent = agent
        self._next_look = 0.0 if wanted else float("inf")

    def take(self) -> Due | None:
        return self._fetch() if self._time_to_look() else None

    async def take_async(self) -> Due | None:
        return await asyncio.to_thread(self._fetch) if self._time_to_look() else None

    def shown(self, due: Due | None) -> None:
        """Call it once the model has answered. A reminder that it never saw comes back."""
        if due:
            with suppress(Problem):
                finish(inbox.acknowledge(self._agent._twin._api, due.ids))

    async def shown_async(self, due: Due | None) -> None:
        if due:
            await asyncio.to_thread(self.shown, due)

    def _time_to_look(self) -> bool:
        courier, now = self._agent._courier, time.monotonic()
        if now < self._next_look or courier.trouble:
            return False
        # `serve` gives each reminder a turn of its own, in the right conversation.
        if scope.current(courier).item:
            return False
        if (run := active_run()) and run.delegator and run.delegator._agent._courier is courier:
            return False
        self._next_look = now + LOOK_EVERY_SECONDS
        return True

    def _fetch(self) -> Due | None:
        try:
            items = finish(inbox.take(self._agent._twin._api, limit=AT_ONCE, kind="reminder,refresh"))
        except Problem:
            self._next_look = time.monotonic() + REST_AFTER_TROUBLE_SECONDS
            return None
        text = "\n\n".join(item.text or f"Update the activity {item.activity}." for item in items)
        return Due([item.id for item in items], text) if items else None
