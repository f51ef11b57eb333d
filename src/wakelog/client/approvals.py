"""A question to a person, and the wait for the answer."""

import logging
import math
import time
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Self

from wakelog.client.address import segment
from wakelog.client.api import LONG_POLL_SECONDS, REPLY_SECONDS, backoff
from wakelog.client.blocking import Twin, finish, mirrored
from wakelog.client.pending import Pending
from wakelog.client.values import seconds
from wakelog.model import approvals
from wakelog.model.problems import Throttled, Unavailable

if TYPE_CHECKING:
    from wakelog.client.agent import AsyncAgent

logger = logging.getLogger("wakelog")


class AsyncApproval:
    def __init__(self, agent: "AsyncAgent", state: approvals.Approval) -> None:
        self._agent = agent
        self.state = state
        """All that the server last said about it."""

    @property
    def id(self) -> str:
        return self.state.id

    @property
    def status(self) -> str:
        return self.state.status

    @property
    def reason(self) -> str | None:
        return self.state.reason

    @property
    def approved(self) -> bool:
        """True only once a person has said yes."""
        return self.status == "approved"

    async def wait(self, timeout: timedelta | float | None = None) -> Self:
        """Returns once it is answered or has expired, or still pending after `timeout`.

        It waits through an outage, and raises `Unreachable` only if that outlasts the request's expiry.
        """
        deadline = time.monotonic() + (math.inf if timeout is None else seconds(timeout))
        pauses = None
        while self.status == "pending":
            try:
                await self._poll(min(deadline - time.monotonic(), LONG_POLL_SECONDS))
                pauses = None
            except (Throttled, Unavailable) as problem:
                if time.time() > datetime.fromisoformat(self.state.expires_at).timestamp():
                    raise
                if pauses is None:
                    logger.warning("%s The wait for an answer goes on.", problem.detail)
                    pauses = backoff()
                await self._agent._api.wire.sleep(max(0, min(next(pauses), deadline - time.monotonic())))
            if time.monotonic() >= deadline:
                return self
        self._agent._courier.answers_seen.append(self.id)
        return self

    def __bool__(self) -> bool:
        """So that `if agent.ask(…):` cannot pass for a yes."""
        return self.approved

    def __repr__(self) -> str:
        return f"AsyncApproval({self.id!r}, status={self.status!r})"

    async def _poll(self, wait: float) -> None:
        self.state = await self._agent._api.request(
            "GET",
            f"/approvals/{segment(self.id)}",
            params={"wait": round(max(wait, 0), 3)},
            into=approvals.Approval,
            timeout=min(max(wait, 0) + 5, REPLY_SECONDS),
        )


class Asking(Pending[AsyncApproval]):
    async def wait(self, timeout: timedelta | float | None = None) -> AsyncApproval:
        return await (await self).wait(timeout)


class Approval(Twin[AsyncApproval]):
    id = mirrored[str]()
    status = mirrored[str]()
    reason = mirrored[str | None]()
    approved = mirrored[bool]()
    state = mirrored[approvals.Approval]()

    def wait(self, timeout: timedelta | float | None = None) -> Self:
        """Returns once it is answered or has expired, or still pending after `timeout`."""
        finish(self._twin.wait(timeout))
        return self

    def __bool__(self) -> bool:
        return self.approved
