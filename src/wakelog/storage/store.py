"""The server's one handle on its storage."""

import asyncio
import fcntl
import os
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, asynccontextmanager, closing, contextmanager, suppress
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from wakelog.model.problems import Unavailable
from wakelog.model.times import Clock, system_clock
from wakelog.storage import migrations, writer
from wakelog.storage.archive.shelf import check_address
from wakelog.storage.database import READ_DEADLINE_SECONDS, READERS, CannotOpen, Database, outage
from wakelog.storage.reader import INSTALL, Outdated, Reader, TooSlow
from wakelog.storage.settings import Settings
from wakelog.storage.signals import Signal, Signals
from wakelog.storage.transaction import Rules, Transaction
from wakelog.storage.worker import Answer, Worker

P = ParamSpec("P")
T = TypeVar("T")
Item = TypeVar("Item")

MOST_WAITING_WRITES = 4_096

_READ_ATTEMPTS = 4
_CUT_SHORT = {"SQLITE_INTERRUPT", "57014"}


class Store:
    def __init__(self, settings: Settings, rules: Rules, clock: Clock, threaded: bool) -> None:
        self.settings = settings
        self.clock = clock
        self.threaded = threaded
        self.signals = Signals()
        self.database = Database(settings, writing=False)
        self._readers = ThreadPoolExecutor(READERS, thread_name_prefix="reader")
        self._doorkeeper = ThreadPoolExecutor(1, thread_name_prefix="doorkeeper")
        self._writer = Worker(partial(writer.start, settings, rules), threaded=threaded)
        self._workers: list[Worker] = []
        self._tasks: set[asyncio.Task[Any]] = set()
        self._parts: dict[Callable[[Store], Any], Any] = {}
        self._publish: Callable[[set[Signal]], None] | None = None

    @property
    def backlog(self) -> int:
        return self._writer.backlog

    async def read(
        self, company: int, query: Callable[Concatenate[Reader, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `query(reader, ...)` in a thread, on one snapshot, under a deadline."""
        return await self._read(self._readers, company, lambda reader: query(reader, *args, **kwargs))

    async def read_credential(
        self, query: Callable[Concatenate[Reader, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Every request waits for these, so they do not queue behind slow searches."""
        return await self._read(self._doorkeeper, INSTALL, lambda reader: query(reader, *args, **kwargs))

    async def _read(self, threads: ThreadPoolExecutor, company: int, query: Callable[[Reader], T]) -> T:
        running: list[Reader] = []
        overdue = False

        def run() -> T:
            for _ in range(_READ_ATTEMPTS - 1):
                with suppress(Outdated):
                    return attempt()
            return attempt()

        def attempt() -> T:
            with self.database.reading() as connection:
                running.append(reader := Reader(connection, company, self.clock()))
                try:
                    if overdue:
                        raise TooSlow
                    return query(reader)
                finally:
                    running.clear()

        def interrupt() -> None:
            nonlocal overdue
            overdue = True
            for reader in running[:]:
                reader.interrupt()

        loop = asyncio.get_running_loop()
        deadline = loop.call_later(READ_DEADLINE_SECONDS, interrupt)
        try:
            return await loop.run_in_executor(threads, run)
        except Exception as error:
            cause = getattr(error, "orig", error)
            if {getattr(cause, name, None) for name in ("sqlite_errorname", "sqlstate")} & _CUT_SHORT:
                raise TooSlow from None
            raise outage(error) or error  # noqa: B904
        finally:
            deadline.cancel()

    async def write(
        self,
        company: int,
        change: Callable[Concatenate[Transaction, P], T],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Run `change(tx, ...)` in the writer process, and return once it is on disk.

        The function must be a module's own, and its arguments and result must pickle. It may be run again
        after a rollback, so it should touch nothing but `tx`.
        """
        function = partial(change, **kwargs) if kwargs else change
        result: T = await self._submit(writer.Job(company, self.clock(), function, args))
        return result

    async def write_merged(
        self, company: int, change: Callable[[Transaction, list[Item]], list[T]], item: Item
    ) -> T:
        """Like `write`, but all the items that are waiting for this change reach it in one call."""
        result: T = await self._submit(writer.Job(company, self.clock(), change, (item,), merged=True))
        return result

    async def maintain(self, work: Callable[[Database], T]) -> T:
        """Run `work` in the writer process, outside any transaction."""
        result: T = await self._writer.call(writer.Maintenance(work))
        return result

    def part(self, build: Callable[["Store"], T]) -> T:
        """This server's one instance of a cache or service from a layer above."""
        if build not in self._parts:
            self._parts[build] = build(self)
        part: T = self._parts[build]
        return part

    def worker(self, start: Callable[[], AbstractContextManager[Answer]]) -> Worker:
        """A further process, which starts on its first call and stops with the store."""
        self._workers.append(Worker(start, threaded=self.threaded))
        return self._workers[-1]

    def spawn(self, work: Coroutine[Any, Any, Any]) -> None:
        """Run in the background until it ends or the store closes."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _submit(self, job: writer.Job) -> asyncio.Future[Any]:
        if self._writer.backlog >= MOST_WAITING_WRITES:
            raise Unavailable("The server has more writes waiting than it can take.", retry_after=1)
        result = asyncio.get_running_loop().create_future()
        self._writer.call(job).add_done_callback(partial(self._committed, result))
        return result

    def _committed(self, result: asyncio.Future[Any], reply: asyncio.Future[writer.Done]) -> None:
        # A callback, so that waiters are woken even if the caller has hung up.
        error = reply.exception()
        if error is None and (signals := reply.result().signals):
            self.signals.send(signals)
            if self._publish is not None:
                self._publish(signals)
            # The jobs of one step share this set, and one announcement serves them all.
            signals.clear()
        if result.cancelled():
            return
        if error is None:
            result.set_result(reply.result().result)
        else:
            result.set_exception(error)

    def _start(self) -> None:
        self._writer.wake()
        if self.database.postgres:
            from wakelog.storage.relay import Relay

            relay = Relay(self.database.url, self.signals)
            self._publish = relay.publish
            self.spawn(relay.run())

    async def _stop(self) -> None:
        self.signals.close()
        for task in (tasks := list(self._tasks)):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await asyncio.gather(*(worker.stop() for worker in self._workers))
        for threads in self._readers, self._doorkeeper:
            await asyncio.to_thread(threads.shutdown)
        # The writer closes last, because the last connection is the one that checkpoints.
        self.database.close()
        await self._writer.stop()


@asynccontextmanager
async def open_store(
    settings: Settings, rules: Rules, clock: Clock = system_clock, *, threaded: bool = False
) -> AsyncIterator[Store]:
    """Migrate if need be, and start the writer. A `threaded` writer is slower, but starts at once."""
    check_address(settings)
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(Database(settings, writing=True)) as database:
        migrations.upgrade(database)
    store = Store(settings, rules, clock, threaded)
    store._start()
    try:
        yield store
    finally:
        await store._stop()


@contextmanager
def claim_folder(settings: Settings) -> Iterator[None]:
    """Keep other servers out of the data folder. The claim ends with the process, however it dies."""
    try:
        settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = os.open(settings.data / "server.lock", os.O_CREAT | os.O_RDWR, 0o600)
    except OSError as error:
        raise CannotOpen(f"The data folder {settings.data} cannot be used: {error.strerror}.") from None
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CannotOpen(
                f"Another Wakelog server is already using the data folder {settings.data}. "
                "Stop it, or choose another folder with --data."
            ) from None
        yield
    finally:
        os.close(descriptor)
