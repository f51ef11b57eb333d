"""Holds a company's archive lock, and carries steps out in an order that a kill cannot hurt."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from wakelog.model.problems import Problem, Unavailable
from wakelog.retention import commits, steps
from wakelog.retention.commits import Interrupted, Warrant
from wakelog.retention.steps import Step
from wakelog.storage import index, slack
from wakelog.storage.archive.locks import try_lock
from wakelog.storage.archive.shelf import shelf_for
from wakelog.storage.database import READ_DEADLINE_SECONDS, Database, outage
from wakelog.storage.reader import Reader
from wakelog.storage.settings import Settings
from wakelog.storage.store import Store
from wakelog.storage.worker import Answer, Worker

P = ParamSpec("P")
T = TypeVar("T")

_PAUSE_SECONDS = 0.25

logger = logging.getLogger(__name__)


class Job:
    def __init__(self, store: Store, company: int, turn: int) -> None:
        self.store, self.company, self._turn = store, company, turn
        self._shelf = shelf_for(store.settings)
        self._planner = Worker(partial(_start_planner, store.settings), threaded=store.threaded)

    async def plan(
        self, step: Callable[Concatenate[Reader, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Like `store.read`, in a process that starts when it is first needed and ends with the job."""
        _check_running(self.store)
        result: T = await self._planner.call((self.company, self.store.clock(), step, args, kwargs))
        return result

    async def carry_out(self, step: Step, warrant: Warrant) -> None:
        if not step.hot and not step.retired:
            return
        if built := step.built:
            await self.store.write(self.company, commits.announce, self._turn, built.file)
            await asyncio.to_thread(self._shelf.put, built.file.name, built.content)
            step = step._replace(built=built._replace(content=b""))
        await self.store.write(self.company, commits.commit, self._turn, step, warrant)
        if step.retired:
            await self.delete_dead_files()

    async def take_from_hot(self, seqs: list[int], warrant: Warrant) -> int:
        taken = 0
        while seqs:
            step, seqs = await self.plan(steps.from_hot, warrant.action, seqs)
            await self.carry_out(step, warrant)
            taken += len(step.hot)
        return taken

    async def delete_dead_files(self) -> None:
        if names := await self.store.write(self.company, commits.dead_files, self._turn):
            for name in names:
                await asyncio.to_thread(self._shelf.remove, name)
            await self.store.write(self.company, commits.unlist, names)

    async def clear_traces(self) -> None:
        """After this, what was purged or erased is in no file."""
        await self.delete_dead_files()
        for segment in await self.store.read(self.company, index.thinned):
            begun = False
            while not await self.store.write(self.company, commits.scrub, self._turn, segment, begun):
                _check_running(self.store)
                begun = True
        if await self.store.read(self.company, commits.left_traces):
            await self._wipe_slack()
            await self.store.write(self.company, commits.note_traces, False)

    async def _wipe_slack(self) -> None:
        start, moved = 0, time.monotonic()
        while (reached := await self.store.maintain(partial(slack.wipe, start=start))) is not None:
            _check_running(self.store)
            if reached > start:
                start, moved = reached, time.monotonic()
            elif time.monotonic() - moved > 2 * READ_DEADLINE_SECONDS:
                raise Unavailable("A long read keeps removed text in SQLite's log.", retry_after=30)
            else:
                await asyncio.sleep(_PAUSE_SECONDS)

    async def close(self) -> None:
        await self._planner.stop()


@asynccontextmanager
async def begin(store: Store, company: int, *, wait: bool = True) -> AsyncIterator[Job]:
    while (release := await asyncio.to_thread(try_lock, store.database, company)) is None:
        if not wait:
            raise Interrupted("Another job is at work on this company's archive.")
        _check_running(store)
        await asyncio.sleep(_PAUSE_SECONDS)
    try:
        job = Job(store, company, await store.write(company, commits.take_turn))
        try:
            yield job
        finally:
            await job.close()
    finally:
        release()


def _check_running(store: Store) -> None:
    if store.signals.closing:
        raise Interrupted("The server is stopping. The work goes on when it is back.", retry_after=5)


@contextmanager
def _start_planner(settings: Settings) -> Iterator[Answer]:
    with closing(Database(settings, writing=False)) as database:
        yield lambda requests: ([_plan(database, *request)] for request in requests)


def _plan(database: Database, company: int, now: Any, step: Any, args: Any, kwargs: Any) -> Any:
    try:
        with database.reading() as connection:
            return step(Reader(connection, company, now), *args, **kwargs)
    except Problem as problem:
        return problem
    except Exception as error:
        logger.exception("A step of retention failed")
        return outage(error) or Problem("A step failed and changed nothing. The server's log says why.")
