"""Fills an empty database and archive from a snapshot or a backup.

The database is closed to servers first. One transaction then loads it and opens it again, so a kill
leaves a database that says that it is unfinished, and that the same command may fill again.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from sqlalchemy import Connection, inspect

from wakelog.log import rollups, rows
from wakelog.model.problems import Conflict
from wakelog.model.times import system_clock
from wakelog.operations.hot_rows import hot_rows
from wakelog.operations.snapshot import Source, company_numbers, quoted
from wakelog.retention.steps import index_entry
from wakelog.rules import RULES
from wakelog.storage import index, migrations
from wakelog.storage.archive.catalog import ArchiveFile
from wakelog.storage.archive.shelf import Shelf, shelf_for
from wakelog.storage.database import Database
from wakelog.storage.reader import INSTALL, Outdated
from wakelog.storage.schema import metadata
from wakelog.storage.settings import Settings
from wakelog.storage.transaction import Transaction


@contextmanager
def filling(target: Settings, source: Source, *, with_archive: bool) -> Iterator[list[Transaction]]:
    """Gives a transaction for each company. What the block records commits with the rows."""
    shelf, files = shelf_for(target), source.files if with_archive else []
    unfinished = (
        f"A restore or a move into this database, with its archive at {shelf.address}, did not finish. "
        "Run that command again."
    )
    with closing(Database(target, writing=True)) as database:
        with database.reading() as connection:
            resuming = _require_empty(connection) == unfinished
        if not resuming and any(_holds(shelf, file) for file in files):
            raise Conflict(
                f"The archive at {shelf.address} already holds files of this install, and two installs "
                "would delete each other's. Choose an empty one."
            )
        with migrations.changing(database) as connection:
            _require_empty(connection)
            migrations.close(connection, unfinished)
        for file in files:
            shelf.put(file.name, source.content(file))
        with migrations.changing(database) as connection:
            _require_empty(connection)
            transactions = _load(connection, source)
            yield transactions
            for tx in transactions:
                tx.flush()


def _require_empty(connection: Connection) -> str | None:
    """Why it is closed, if it is."""
    if metadata.tables.keys() & inspect(connection).get_table_names():
        raise Conflict(
            "That database already holds a Wakelog install. Choose an empty one: nothing was changed."
        )
    return migrations.why_closed(connection)


def _holds(shelf: Shelf, file: ArchiveFile) -> bool:
    try:
        shelf.open(file).close()
    except Outdated:
        return False
    return True


def _load(connection: Connection, source: Source) -> list[Transaction]:
    now = system_clock()
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
    migrations.reopen(connection)
    migrations.migrate(connection, source.revision)
    install = Transaction(connection, INSTALL, now, RULES)
    for table, columns, part in source.parts():
        install.load(table, quoted(columns), part)
    migrations.migrate(connection)
    transactions = [Transaction(connection, number, now, RULES) for number in company_numbers(connection)]
    for tx in transactions:
        _derive(tx)
    if install.postgres:
        # Until autovacuum came by, the planner would take these tables for empty.
        install.sql(f"ANALYZE {', '.join(metadata.tables)}")
    return transactions


def _derive(tx: Transaction) -> None:
    for page in hot_rows(tx):
        # One damaged event must not make a backup useless. `check` names it.
        index.add(tx, [index_entry(event) for _, event in page if event])
    last_seq, step = rows.last_seq(tx), 8 * rollups.BLOCK
    for start in range(0, last_seq, step):
        rollups.advance(tx, start, min(start + step, last_seq))
