"""An install at one moment: its rows as plain values that either database takes, and its archive files."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, NamedTuple, Protocol

from sqlalchemy import Connection, select

from wakelog.model.times import system_clock
from wakelog.storage import migrations
from wakelog.storage.archive import catalog
from wakelog.storage.archive.catalog import ArchiveFile
from wakelog.storage.archive.locks import try_lock
from wakelog.storage.archive.shelf import shelf_for
from wakelog.storage.database import Database, driver_of
from wakelog.storage.reader import INSTALL, Reader
from wakelog.storage.schema import metadata
from wakelog.storage.schema.companies import companies
from wakelog.storage.settings import Settings

Rows = list[Sequence[Any]]

DERIVED = ("segments", "rollups")
"""These and the index are built anew from the events, so a copy never inherits their faults."""

_ROWS_A_FETCH = 200
_PART_BYTES = 4 * 1024 * 1024
_PAUSE_SECONDS = 0.1


class Part(NamedTuple):
    table: str
    columns: list[str]
    rows: Rows


class Source(Protocol):
    """A snapshot, or a backup of one."""

    revision: str
    files: list[ArchiveFile]

    def parts(self) -> Iterator[Part]: ...
    def content(self, file: ArchiveFile) -> bytes: ...


class Snapshot:
    def __init__(self, connection: Connection) -> None:
        self.reader = Reader(connection, INSTALL, system_clock())
        self.revision = migrations.revisions()[-1]
        self.files = [file._replace(audit=bool(file.audit)) for file in catalog.every_live_file(self.reader)]

    def parts(self) -> Iterator[Part]:
        for table in metadata.sorted_tables:
            if table.name not in DERIVED:
                columns = [str(column.name) for column in table.columns]
                key = quoted([column.name for column in table.primary_key])
                statement = f"SELECT {', '.join(quoted(columns))} FROM {table.name} ORDER BY {', '.join(key)}"
                for rows in scan(self.reader, statement):
                    yield Part(str(table.name), columns, rows)

    def content(self, file: ArchiveFile) -> bytes:
        with shelf_for(self.reader.settings).open(file) as opened:
            return opened.read()


def quoted(columns: list[str]) -> list[str]:
    return [f'"{name}"' for name in columns]


def scan(reader: Reader, statement: str) -> Iterator[Rows]:
    """A result of any size, a few megabytes at a time."""
    rows: Rows = []
    size = 0
    options = {"stream_results": True}
    with reader.connection.exec_driver_sql(statement, execution_options=options) as result:
        for fetched in result.partitions(_ROWS_A_FETCH):
            rows += map(tuple, fetched)
            size += sum(len(value) if type(value) in (bytes, str) else 32 for row in fetched for value in row)
            if size >= _PART_BYTES:
                yield rows
                rows, size = [], 0
    if rows:
        yield rows


def company_numbers(connection: Connection) -> list[int]:
    return list(connection.scalars(select(companies.c.company).order_by(companies.c.company)))


@contextmanager
def snapshot(settings: Settings) -> Iterator[Snapshot]:
    """Events keep arriving meanwhile. Retention and erasure wait, because they replace archive files."""
    with closing(Database(settings, writing=False)) as database:
        while True:
            with database.reading() as connection:
                migrations.require_current(connection)
                numbers = company_numbers(connection)
            with _archives_held(database, numbers), database.reading() as connection:
                if company_numbers(connection) == numbers:
                    if database.postgres:
                        connection.exec_driver_sql("SET LOCAL statement_timeout = 0")
                    yield Snapshot(connection)
                    # SQLite refuses to commit a read that met a damaged page.
                    driver_of(connection).rollback()
                    return


@contextmanager
def _archives_held(database: Database, numbers: list[int]) -> Iterator[None]:
    while (release := try_lock(database, *numbers)) is None:
        time.sleep(_PAUSE_SECONDS)
    try:
        yield
    finally:
        release()
