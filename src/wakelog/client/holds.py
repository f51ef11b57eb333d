"""Whether the agent may start a run."""

import time

from wakelog.client.courier import Courier
from wakelog.client.errors import Held

LONGEST_WAIT = 1.0
QUESTIONS_A_SECOND = 4
QUESTIONS_AT_ONCE = 10


class Gate:
    """Asks the server before each run. Rapid runs, and runs in an outage, go by the last answer."""

    def __init__(self, courier: Courier) -> None:
        self._courier = courier
        self._rested_at = 0.0
        self._unanswered_until = 0.0

    def enter(self) -> None:
        if self._should_ask():
            self._ask()
        self._refuse_if_held()

    async def enter_async(self) -> None:
        import asyncio

        if self._should_ask():
            await asyncio.to_thread(self._ask)
        self._refuse_if_held()

    def _should_ask(self) -> bool:
        now = time.monotonic()
        if self._courier.delivery.held:
            return True
        if self._courier.trouble or now < self._unanswered_until:
            return False
        if self._rested_at - now > (QUESTIONS_AT_ONCE - 1) / QUESTIONS_A_SECOND:
            return False
        self._rested_at = max(self._rested_at, now) + 1 / QUESTIONS_A_SECOND
        return True

    def _ask(self) -> None:
        if not self._courier.settle(LONGEST_WAIT, ask_about_hold=True):
            self._unanswered_until = time.monotonic() + 10 * LONGEST_WAIT

    def _refuse_if_held(self) -> None:
        if self._courier.delivery.held:
            raise Held(
                "This agent is on hold: a member or a budget has paused or stopped it. No run was started."
            )
