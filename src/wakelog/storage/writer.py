"""Commits the jobs that are waiting as one transaction, and answers only once it is on disk.

A crash before the commit loses jobs that nobody was told had succeeded. A crash after it loses only replies.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Connection

from wakelog.model.problems import Problem
from wakelog.storage.database import Database, driver_of, outage
from wakelog.storage.settings import Settings
from wakelog.storage.signals import Signal
from wakelog.storage.transaction import Rules, Transaction
from wakelog.storage.worker import Answer

_COMPANY_LOCK = 0x57414B45

logger = logging.getLogger(__name__)


class Job(NamedTuple):
    company: int
    now: datetime
    change: Callable[..., Any]
    """`change(tx, *arguments)`, a module's own function."""
    arguments: tuple[Any, ...]
    merged: bool = False
    """The change takes a list of its waiting jobs' single arguments, and returns a result for each."""


class Done(NamedTuple):
    result: Any
    signals: set[Signal]


class Maintenance(NamedTuple):
    """Work on the writing connection, between transactions."""

    work: Callable[[Database], Any]


@contextmanager
def start(settings: Settings, rules: Rules) -> Iterator[Answer]:
    with closing(Database(settings, writing=True)) as database:
        yield partial(_answer, database, rules)


def commit(database: Database, rules: Rules, jobs: list[Job]) -> list[Done | Problem]:
    outcomes: dict[int, Done | Problem] = {}
    steps: dict[tuple[int, object], list[int]] = {}
    for index, job in enumerate(jobs):
        steps.setdefault((job.company, job.change if job.merged else index), []).append(index)
    try:
        with database.writing() as connection:
            # Every node takes its locks in this order, so none can wait for another in a circle.
            for company in sorted({job.company for job in jobs}) if database.postgres else ():
                driver_of(connection).execute(
                    "SELECT pg_advisory_xact_lock(%s, %s)", (_COMPANY_LOCK, company)
                )
            for indexes in steps.values():
                step = [jobs[index] for index in indexes]
                done = (
                    _run_apart(connection, rules, step) if len(steps) > 1 else _run(connection, rules, step)
                )
                outcomes.update(zip(indexes, done, strict=True))
    except Exception as error:
        if len(jobs) > 1 and outage(error) is None:
            # One job's fault must not fail those that only happened to wait beside it.
            return [outcome for job in jobs for outcome in commit(database, rules, [job])]
        return [_as_problem(error)] * len(jobs)
    return [outcomes[index] for index in range(len(jobs))]


def _answer(database: Database, rules: Rules, messages: list[Job | Maintenance]) -> Iterator[list[Any]]:
    jobs = [message for message in messages if isinstance(message, Job)]
    outcomes = iter(commit(database, rules, jobs) if jobs else ())
    yield [next(outcomes) if isinstance(each, Job) else _maintain(database, each) for each in messages]


def _maintain(database: Database, maintenance: Maintenance) -> Any:
    try:
        return maintenance.work(database)
    except Exception as error:
        return _as_problem(error)


def _run(connection: Connection, rules: Rules, step: list[Job]) -> list[Done | Problem]:
    last = step[-1]
    tx = Transaction(connection, last.company, last.now, rules)
    if last.merged:
        results = last.change(tx, [job.arguments[0] for job in step])
    else:
        results = [last.change(tx, *last.arguments)]
    tx.flush()
    return [Done(result, tx.signals) for result in results]


def _run_apart(connection: Connection, rules: Rules, step: list[Job]) -> list[Done | Problem]:
    """A refusal undoes its own step and no other."""
    driver = driver_of(connection)
    driver.execute("SAVEPOINT step")
    try:
        outcomes = _run(connection, rules, step)
    except Problem as problem:
        if len(step) > 1:
            raise
        driver.execute("ROLLBACK TO step")
        outcomes = [problem]
    driver.execute("RELEASE step")
    return outcomes


def _as_problem(error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if unavailable := outage(error):
        logger.warning("A write failed: %s", unavailable.detail)
        return unavailable
    logger.error("A write failed", exc_info=error)
    return Problem("The server failed and stored nothing of this request. Its log says why.")
