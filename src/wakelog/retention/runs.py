"""The hourly run: purge what has expired, archive what has cooled, and keep the files few."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import partial

from sqlalchemy import exists, select

from wakelog.access import Caller
from wakelog.log.retention_status import INTERVAL
from wakelog.model.problems import Conflict, Problem
from wakelog.model.retention import Outcome
from wakelog.retention import policy, signed_work, steps
from wakelog.retention.commits import Interrupted, PolicyChanged, Warrant
from wakelog.retention.doubt import doubt_about_the_clock
from wakelog.retention.job import Job, begin
from wakelog.storage import index
from wakelog.storage.archive import catalog
from wakelog.storage.archive.catalog import ArchiveFile
from wakelog.storage.archive.shelf import shelf_for
from wakelog.storage.reader import INSTALL, Reader
from wakelog.storage.schema.companies import companies
from wakelog.storage.schema.retention import retention_runs, signoffs
from wakelog.storage.segments import Place
from wakelog.storage.store import Store
from wakelog.storage.transaction import Transaction

FILE_EVENTS = 65_536

_FILE_TEXT_BYTES = 64 * 1024 * 1024
_MOST_MERGED = 32
_CHECK_SECONDS = 30
_RETRY_AFTER = timedelta(minutes=5)

logger = logging.getLogger(__name__)


async def run_now(store: Store, caller: Caller) -> Outcome:
    caller.require_member("manage")
    policy.require_whole_company(caller)
    async with begin(store, caller.company) as job:
        return await _run(job, asked=True)


async def run_hourly(store: Store) -> None:
    while True:
        await asyncio.sleep(_CHECK_SECONDS)
        try:
            await run_due(store)
        except Problem as problem:
            logger.debug("Retention must wait: %s", problem.detail)
        except Exception:
            logger.exception("Retention failed")


async def run_due(store: Store) -> None:
    await asyncio.to_thread(lambda: shelf_for(store.settings).drop_idle_copies())
    for company in await store.read(INSTALL, _due_companies):
        # A failure is stored with its company, and must not hold up the others.
        with suppress(Problem):
            async with begin(store, company, wait=False) as job:
                # Another node may have done it since.
                if company in await store.read(INSTALL, _due_companies):
                    await _run(job, asked=False)


async def _run(job: Job, *, asked: bool) -> Outcome:
    await job.store.write(job.company, _note_start)
    outcome = Outcome()
    doubt = None if asked else await job.store.read(job.company, doubt_about_the_clock)
    purges = [partial(_purge_hot, job, outcome), partial(_purge_archive, job, outcome)]
    stages: list[Callable[[], Awaitable[None]]] = [
        job.delete_dead_files,
        partial(signed_work.resume, job),
        *([partial(_refuse, doubt)] if doubt else purges),
        partial(_archive, job, outcome),
        partial(_merge_small_files, job),
        job.clear_traces,
    ]
    # One damaged file must not stop the hot store from being archived, nor the reverse.
    problems = []
    for stage in stages:
        try:
            with suppress(PolicyChanged):
                await stage()
        except Interrupted:
            raise
        except Problem as problem:
            problems.append(problem)
    if problems:
        logger.warning("Retention failed: %s", problems[0].detail)
        await job.store.write(job.company, _note_failure, problems[0].detail)
        raise problems[0]
    await job.store.write(job.company, _note_success, outcome)
    return outcome


async def _refuse(detail: str) -> None:
    raise Conflict(detail)


async def _purge_hot(job: Job, outcome: Outcome) -> None:
    kept_from = await job.store.read(job.company, _kept_from)
    before = None
    while places := await job.store.read(
        job.company, index.newest, policy.ordinary_before(kept_from), steps.HOT_EVENTS, before
    ):
        warrant = Warrant("purge", kept_from=kept_from)
        outcome.purged += await job.take_from_hot([place.seq for place in places], warrant)
        before = places[-1]


async def _purge_archive(job: Job, outcome: Outcome) -> None:
    kept_from = await job.store.read(job.company, _kept_from)
    expired = policy.ordinary_before(kept_from)
    while files := await job.store.read(job.company, catalog.files_for, expired):
        step = await job.plan(steps.expired_in, files[0], kept_from)
        await job.carry_out(step, Warrant("purge", kept_from=kept_from))
        outcome.purged += len(step.removed)


async def _archive(job: Job, outcome: Outcome) -> None:
    before = None
    while places := await job.store.read(job.company, _cooled, before):
        outcome.archived += await job.take_from_hot([place.seq for place in places], Warrant("archive"))
        before = places[-1]
        await _merge_small_files(job, only_full=True)


async def _merge_small_files(job: Job, *, only_full: bool = False) -> None:
    files = await job.store.read(job.company, catalog.live_files)
    for audit in (False, True):
        for group in _neighbours([file for file in files if file.audit == audit]):
            if len(group) > 1 and (not only_full or _fill(group) > 0.9):
                await job.carry_out(await job.plan(steps.merged, group), Warrant("archive"))


def _neighbours(files: list[ArchiveFile]) -> Iterator[list[ArchiveFile]]:
    """Runs of small files that fit in one. A file that is half full is not rewritten for the sake of more."""
    group: list[ArchiveFile] = []
    for file in files:
        small = _fill([file]) < 0.5
        if not small or _fill([*group, file]) > 1:
            yield group
            group = []
        if small:
            group.append(file)
    yield group


def _fill(files: list[ArchiveFile]) -> float:
    events, text = sum(file.events for file in files), sum(file.text_bytes for file in files)
    return max(events / FILE_EVENTS, text / _FILE_TEXT_BYTES, len(files) / _MOST_MERGED)


def _kept_from(reader: Reader) -> int:
    return policy.kept_from(policy.current(reader), reader.now)


def _cooled(reader: Reader, before: Place | None) -> list[Place]:
    cooled = policy.ordinary_before(policy.hot_from(policy.current(reader), reader.now))
    return index.newest(reader, cooled, steps.HOT_EVENTS, before)


def _due_companies(reader: Reader) -> list[int]:
    due = retention_runs.c.due
    first_is_due = due.is_(None) & (companies.c.created <= reader.now - INTERVAL)
    interrupted = exists().where(
        signoffs.c.company == companies.c.company,
        signoffs.c.status == "approved",
        signoffs.c.decided <= reader.now - timedelta(seconds=_CHECK_SECONDS),
    )
    can_go_on = retention_runs.c.failed.is_(None) & ~companies.c.legal_hold
    both = companies.outerjoin(retention_runs, companies.c.company == retention_runs.c.company)
    wanted = first_is_due | (due <= reader.now) | interrupted & can_go_on
    return [row.company for row in reader.all(select(companies.c.company).select_from(both).where(wanted))]


def _note_start(tx: Transaction) -> None:
    # It stays due until it ends, so that a run that is killed is taken up again at once.
    tx.put(retention_runs, due=tx.now)


def _note_success(tx: Transaction, outcome: Outcome) -> None:
    counts = {"archived": outcome.archived, "purged": outcome.purged}
    tx.put(retention_runs, due=tx.now + INTERVAL, succeeded=tx.now, failed=None, failure=None, **counts)
    tx.signal("retention")


def _note_failure(tx: Transaction, detail: str) -> None:
    tx.put(retention_runs, due=tx.now + _RETRY_AFTER, failed=tx.now, failure=detail)
    tx.signal("retention")
