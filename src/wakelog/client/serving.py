"""`agent.serve`: each inbox item is a wake, a call of the handler, and a sleep or an error."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from wakelog.client import inbox, scope
from wakelog.client.api import LONG_POLL_SECONDS, Api, backoff
from wakelog.client.errors import Held
from wakelog.client.failures import describe, interrupted, unless_clean_exit
from wakelog.client.recorder import Recorder
from wakelog.client.signals import Switch, main_task, on_signal
from wakelog.client.values import given
from wakelog.client.wire import AsyncWire
from wakelog.model.inbox import Item
from wakelog.model.problems import Forbidden, Problem, Unauthenticated

logger = logging.getLogger("wakelog")

Handler = Callable[[Item], object]


async def serve_async(agent: Recorder, handler: Handler, off: Switch) -> None:
    shift = Shift(agent, off)
    # As one task among others, it must not swallow a signal that is meant for the whole program.
    with on_signal(off.flip, pass_on=main_task() not in (None, asyncio.current_task())):
        try:
            while item := await shift.next_item():
                with shift.awake(item):
                    if inspect.isawaitable(result := handler(item)):
                        await result
        finally:
            await shift.end()


def serve_blocking(agent: Recorder, handler: Handler, off: Switch) -> None:
    """Waits on another thread's loop, where a stop can cut a long poll short. The handler runs here."""
    if inspect.iscoroutinefunction(handler):
        raise TypeError("The handler is async. Use `await wakelog.AsyncAgent().serve(handler)`.")
    shift, loop = Shift(agent, off), asyncio.Runner()
    with ThreadPoolExecutor(1, "wakelog-inbox") as waiter, on_signal(off.flip):
        try:
            while item := waiter.submit(loop.run, shift.next_item()).result():
                with shift.awake(item):
                    handler(item)
        finally:
            off.flip()
            waiter.submit(lambda: loop.run(shift.end())).result()
            waiter.submit(loop.close).result()


class Shift:
    """One call of `serve`."""

    def __init__(self, agent: Recorder, off: Switch) -> None:
        self._agent, self._off = agent, off
        self._api = Api(agent.address, AsyncWire())
        self._handled: list[str] = []
        self._unhandled: list[str] = []

    async def next_item(self) -> Item | None:
        """None once it is time to stop."""
        if self._off.flipped:
            return None
        loop, polling = asyncio.get_running_loop(), asyncio.create_task(self._poll())
        try:
            with self._off.calling(lambda: loop.call_soon_threadsafe(polling.cancel)):
                await asyncio.wait([polling])
        finally:
            polling.cancel()
        return None if polling.cancelled() else polling.result()

    @contextmanager
    def awake(self, item: Item) -> Iterator[None]:
        """An exception ends its item, or it would come back for ever. A hold or an interruption does not."""
        courier, log = self._agent._courier, self._agent.log
        cycle = given(trigger=item.trigger, conversation=item.conversation)
        about = given(kind=item.kind, item=item.id, activity=item.activity, sender=item.sender)
        log("lifecycle.wake", **cycle, payload=item.detail | about)
        try:
            with inbox.keeping(courier.delivery.api, item), scope.inside(courier, scope.Scope(item=item)):
                yield
        except BaseException as error:
            cut_short = interrupted(error) or (isinstance(error, Held) and self._agent.held)
            (self._unhandled if cut_short else self._handled).append(item.id)
            if cut_short or unless_clean_exit(error) is None:
                log("lifecycle.sleep", **cycle)
            else:
                log("lifecycle.error", **cycle, payload={"error": describe(error, item.text)})
            if not isinstance(error, Exception):
                raise
            if not cut_short:
                logger.exception("The handler failed on the inbox item %s.", item.id)
        else:
            log("lifecycle.sleep", **cycle)
            self._handled.append(item.id)

    async def end(self) -> None:
        try:
            await self._settle()
        except Problem as problem:
            logger.warning("%s The last item will be delivered again.", problem.detail)
        finally:
            await self._api.wire.close()
        await asyncio.to_thread(self._agent._courier.settle, inbox.SHORT_SECONDS)

    async def _settle(self) -> None:
        await inbox.acknowledge(self._api, self._handled)
        await inbox.release(self._api, self._unhandled)
        self._handled, self._unhandled = [], []

    async def _poll(self) -> Item:
        pauses = None
        while True:
            try:
                await self._settle()
                items = await inbox.take(self._api, limit=1, wait=0 if pauses else LONG_POLL_SECONDS)
            except (Unauthenticated, Forbidden):
                raise
            except Problem as problem:
                if pauses is None:
                    logger.warning("%s The agent keeps trying.", problem.detail)
                    pauses = backoff()
                await asyncio.sleep(problem.retry_after or next(pauses))
                continue
            if pauses:
                logger.warning("The agent is connected again.")
                pauses = None
            for item in items:
                if not self._already_known(item):
                    return item
                self._handled.append(item.id)

    def _already_known(self, item: Item) -> bool:
        """An answer that `wait` has returned is no reason to wake."""
        return item.kind == "approval" and item.detail.get("approval") in self._agent._courier.answers_seen
