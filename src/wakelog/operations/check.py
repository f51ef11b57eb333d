"""Compares each part of an install with the events that it was made from. It changes nothing."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from sqlalchemy.exc import DBAPIError

from wakelog.model.problems import Problem
from wakelog.operations.checks import archive, database, index, rollups, tree
from wakelog.operations.snapshot import snapshot
from wakelog.storage.database import outage
from wakelog.storage.reader import Reader
from wakelog.storage.schema.companies import companies
from wakelog.storage.settings import Settings

Check = Callable[[Reader], Iterator[str]]

MOST_FAULTS = 20

_OF_A_COMPANY: dict[str, Check] = {
    "events": database.event_faults,
    "index": index.faults,
    "rollups": rollups.faults,
    "archive": archive.faults,
    "tree": tree.faults,
}


class Finding(NamedTuple):
    company: str | None
    part: str
    faults: list[str]


def check(settings: Settings) -> Iterator[Finding]:
    with snapshot(settings) as source:
        install = source.reader
        yield Finding(None, "database", _faults(database.faults, install))
        for company in install.all(companies.select().order_by(companies.c.company)):
            reader = Reader(install.connection, company.company, install.now)
            for part, find in _OF_A_COMPANY.items():
                yield Finding(company.id, part, _faults(find, reader))


def _faults(find: Check, reader: Reader) -> list[str]:
    found: list[str] = []
    try:
        # On PostgreSQL a failed statement would otherwise end the snapshot for the other parts.
        with reader.connection.begin_nested():
            for fault in islice(find(reader), MOST_FAULTS + 1):
                found.append(fault if len(found) < MOST_FAULTS else "There is more, which is not listed.")
    except Problem as problem:
        found.append(problem.detail)
    except Exception as error:  # Damage can raise anything, and must not hide the other parts' faults.
        if reader.postgres and outage(error):
            raise
        cause = error.orig if isinstance(error, DBAPIError) else error
        found.append(f"It cannot be read to its end: {str(cause).partition(chr(10))[0]}")
    return found
