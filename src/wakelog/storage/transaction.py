"""One change to one company. Its rows and its events commit together or not at all."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, delete, insert, update
from sqlalchemy.dialects import sqlite

from wakelog.model.events import Actor, Event, Report, encode
from wakelog.storage.reader import Reader
from wakelog.storage.signals import Signal

WAKELOG = Actor("system", "wakelog")


class Rules(NamedTuple):
    """What the layers above do with every event, handed down so that imports need not point up."""

    append_recorded: Callable[["Transaction", list[Report]], list[Event]]
    completers: Sequence[Callable[["Transaction", list[Event]], Iterable[Event]]]
    """Before numbering: each fills in new events from the company's state, and yields those it changed."""
    reactions: Sequence[Callable[["Transaction", list[Event]], None]]
    """After storing, in the same commit."""
    held_agents: Callable[["Transaction", set[str]], set[str]]
    status_listeners: Sequence[Callable[["Transaction", list[tuple[str, str, str]]], None]] = ()
    """Each hears (agent, old, new) of every change into or out of `paused`, `stopped` or `retired`."""


class Transaction(Reader):
    """Holds the company's write lock on either database, so a read followed by a write cannot race."""

    def __init__(self, connection: Connection, company: int, now: datetime, rules: Rules) -> None:
        super().__init__(connection, company, now)
        self.rules = rules
        self.signals: set[Signal] = set()
        self._recorded: list[Report] = []

    def record(self, type: str, actor: Actor = WAKELOG, **fields: Any) -> None:
        """Write one of Wakelog's own events with this change. `fields` are those of a `Report`."""
        self._recorded.append(Report(type=type, actor=actor, **fields))

    def flush(self) -> list[Event]:
        """Append what was recorded, and whatever follows from it. The writer does this after each change."""
        stored = []
        while self._recorded:
            reports, self._recorded = self._recorded, []
            stored += self.rules.append_recorded(self, reports)
        return stored

    def signal(self, topic: str, key: str = "") -> None:
        """After the commit, wake those on any node who watch this topic or this key of it."""
        self.signals.add(Signal(self.company, topic, key))
        if topic == "access":
            # Counted too, because a revocation must hold even on a node that misses the signal.
            self.sql(
                "UPDATE companies SET access_changes = access_changes + 1 WHERE company = ?", [self.company]
            )

    def insert(self, table: Table, /, **values: Any) -> None:
        self.execute(insert(table), {"company": self.company, **values})

    def put(self, table: Table, /, **values: Any) -> None:
        """Insert the row, or set these columns of the one that has its key."""
        statement = self.upsert(table).values(company=self.company, **values)
        self.execute(statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=values))

    def update(self, table: Table, /, *conditions: ColumnElement[bool], **values: Any) -> int:
        own = table.c.company == self.company
        return self.execute(update(table).where(own, *conditions).values(**values)).rowcount

    def delete(self, table: Table, /, *conditions: ColumnElement[bool]) -> int:
        return self.execute(delete(table).where(table.c.company == self.company, *conditions)).rowcount

    def upsert(self, table: Table) -> Any:
        """An INSERT that has `on_conflict_do_update` and `on_conflict_do_nothing`."""
        if not self.postgres:
            return sqlite.insert(table)
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)

    def sql_many(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        self._driver.cursor().executemany(self._for_driver(statement), rows)

    def load(
        self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], clash: str = ""
    ) -> None:
        """Insert plain rows in the quickest way that the database has. `clash` is an ON CONFLICT clause."""
        names = ", ".join(columns)
        target = f"{table} ({names})"
        if not self.postgres:
            self.sql_many(f"INSERT INTO {target} VALUES (?{', ?' * (len(columns) - 1)}) {clash}", rows)
        elif clash:
            given, json = _as_one_parameter(table, columns, rows)
            self.sql(f"INSERT INTO {target} SELECT {names} FROM {given} {clash}", [json])
        else:
            with self._driver.cursor().copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)

    def update_many(
        self, table: str, columns: Sequence[str], keys: Sequence[str], rows: Sequence[Sequence[Any]]
    ) -> None:
        """Each row has plain values for `columns`, and then for the `keys` that follow the company."""
        if not rows:
            return
        value = "given.{}" if self.postgres else "?"
        changes = ", ".join(f"{name} = {value.format(name)}" for name in columns)
        found = " AND ".join(f"{table}.{name} = {value.format(name)}" for name in keys)
        where = f"WHERE {table}.company = {self.company} AND {found}"
        if self.postgres:
            given, json = _as_one_parameter(table, [*columns, *keys], rows)
            self.sql(f"UPDATE {table} SET {changes} FROM {given} {where}", [json])
        else:
            self.sql_many(f"UPDATE {table} SET {changes} {where}", rows)


def _as_one_parameter(table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> tuple[str, str]:
    """A statement for each row costs PostgreSQL 70 µs. The rows cannot hold bytes."""
    json = encode([dict(zip(columns, row, strict=True)) for row in rows]).decode()
    return f"json_populate_recordset(NULL::{table}, ?::json) AS given", json
