"""An activity: work that needs follow-up, which people watch on the dashboard."""

import logging
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any, Self

from wakelog.client import scope
from wakelog.client.address import segment
from wakelog.client.blocking import Twin, blocking, finish, mirrored
from wakelog.client.errors import Held
from wakelog.client.failures import describe, interrupted, unless_clean_exit, withhold
from wakelog.client.pending import Pending
from wakelog.client.values import seconds
from wakelog.model import activities
from wakelog.model.activities import OPEN, Origin, WaitingFor
from wakelog.model.problems import Conflict, Problem

if TYPE_CHECKING:
    from wakelog.client.agent import AsyncAgent

logger = logging.getLogger("wakelog")

_ORIGIN_BY_TRIGGER: dict[str | None, Origin] = {
    "user_message": "internal_chat",
    "forum_post": "channel",
    "scheduled_task": "scheduled_task",
    "assistant_message": "another_agent",
}


def origin_of(inside: scope.Scope) -> Origin | None:
    return _ORIGIN_BY_TRIGGER.get(inside.item.trigger) if inside.item else None


class AsyncActivity:
    def __init__(self, agent: "AsyncAgent", state: activities.Activity) -> None:
        self._agent = agent
        self.state = state
        """All that the server last said about it."""

    @property
    def id(self) -> str:
        return self.state.id

    @property
    def title(self) -> str:
        return self.state.title

    @property
    def status(self) -> str:
        return self.state.status

    async def progress(self, note: str) -> None:
        """Adds a line to the history. This answers a reminder or a refresh, as any update does."""
        await self._update(note=note)

    async def wait(
        self, waiting_for: WaitingFor, *, check_in: timedelta | datetime | float, note: str | None = None
    ) -> None:
        """Marks it as waiting, and returns. A reminder comes at `check_in`, at most 48 hours from now."""
        if not isinstance(check_in, datetime):
            check_in = datetime.now(UTC) + timedelta(seconds=seconds(check_in))
        review_at = check_in.astimezone(UTC)
        await self._update(status="waiting", waiting_for=waiting_for, review_at=review_at, note=note)

    async def resume(self, note: str | None = None) -> None:
        await self._update(status="running", note=note)

    async def done(self, summary: str) -> None:
        await self._update(status="done", summary=summary)

    async def fail(self, summary: str) -> None:
        await self._update(status="failed", summary=summary)

    async def cancel(self, summary: str) -> None:
        await self._update(status="cancelled", summary=summary)

    async def __aenter__(self) -> Self:
        owner = self._agent._courier
        self._outer = scope.enter(owner, scope.current(owner)._replace(activity=self.id))
        return self

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        """Done, failed or cancelled, unless it has been finished, is left waiting, or the agent is held."""
        scope.enter(self._agent._courier, self._outer)
        error = unless_clean_exit(error)
        if error is not None:
            await self._end_by(error)
        elif self.status in OPEN:
            # An approval may have set it waiting, or running again.
            self.state = (await self._agent.get_activity(self.id)).state
            if self.status == "running":
                await self._close(status="done", summary="Finished.")

    def __repr__(self) -> str:
        return f"AsyncActivity({self.title!r}, id={self.id!r}, status={self.status!r})"

    async def _end_by(self, error: BaseException) -> None:
        if self.status in OPEN and not isinstance(error, Held):
            status = "cancelled" if interrupted(error) else "failed"
            try:
                await self._close(status=status, summary=describe(error), patience=0)
            except Problem as problem:
                # The agent's own exception is the one that must come out, and promptly.
                logger.error("The activity %s is still open. %s", self.id, problem.detail)
        withhold(error, self.title)

    async def _close(self, **update: Any) -> None:
        try:
            await self._update(**update)
        except Conflict:
            logger.warning("The activity %s had been finished already.", self.id)

    async def _update(self, patience: float | None = None, **update: Any) -> None:
        patience = self._agent.patience if patience is None else patience
        path = f"/activities/{segment(self.id)}/updates"
        self.state = await self._agent._api.create(path, update, activities.Activity, patience)


class OpeningActivity(Pending[AsyncActivity]):
    async def __aenter__(self) -> AsyncActivity:
        self._activity = await self
        return await self._activity.__aenter__()

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        await self._activity.__aexit__(kind, error, traceback)


class Activity(Twin[AsyncActivity]):
    id = mirrored[str]()
    title = mirrored[str]()
    status = mirrored[str]()
    state = mirrored[activities.Activity]()

    progress = blocking(AsyncActivity.progress)
    wait = blocking(AsyncActivity.wait)
    resume = blocking(AsyncActivity.resume)
    done = blocking(AsyncActivity.done)
    fail = blocking(AsyncActivity.fail)
    cancel = blocking(AsyncActivity.cancel)

    def __enter__(self) -> Self:
        finish(self._twin.__aenter__())
        return self

    __exit__ = blocking(AsyncActivity.__aexit__)
