"""Runs statements for one company, at one moment."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, CursorResult, Executable, Row, Select, Table, select

from wakelog.model import limits
from wakelog.model.problems import BadInput, Unavailable
from wakelog.model.redaction import redact_text
from wakelog.storage.database import READ_DEADLINE_SECONDS, driver_of
from wakelog.storage.settings import Settings

T = TypeVar("T")

INSTALL = 0
"""Stands in for the company in what belongs to the whole server."""

_MOST_PARAMETERS = 2_000


class TooSlow(Unavailable):
    def __init__(self) -> None:
        super().__init__(
            f"This took more than {READ_DEADLINE_SECONDS} seconds. Narrow it, with since: for example.",
            retry_after=READ_DEADLINE_SECONDS,
        )


class Outdated(Unavailable):
    """Something outside the database may have changed since the snapshot began. A new one will tell."""


class Reader:
    def __init__(self, connection: Connection, company: int, now: datetime) -> None:
        self.connection = connection
        self.company = company
        self.now = now
        self.postgres = connection.dialect.name == "postgresql"
        self._driver = driver_of(connection)
        self._overdue = False

    @property
    def settings(self) -> Settings:
        settings: Settings = self.connection.get_execution_options()["settings"]
        return settings

    def select(self, table: Table, *conditions: ColumnElement[bool]) -> Select[Any]:
        """This company's rows of a table."""
        return select(table).where(table.c.company == self.company, *conditions)

    def execute(self, statement: Executable, parameters: Any = None) -> CursorResult[Any]:
        self.check_deadline()
        return self.connection.execute(statement, parameters)

    def all(self, statement: Executable) -> Sequence[Row[Any]]:
        return self.execute(statement).all()

    def first(self, statement: Executable) -> Row[Any] | None:
        return self.execute(statement).first()

    def scalar(self, statement: Executable) -> Any:
        return self.execute(statement).scalar()

    def find(self, table: Table, id: str) -> Row[Any] | None:
        """This company's row with that `id`."""
        return None if "\0" in id else self.first(self.select(table, table.c.id == id))

    def sql(self, statement: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        """Plain SQL that both databases take, with `?` for parameters. Building a statement costs 100 µs."""
        self.check_deadline()
        cursor = self._driver.execute(self._for_driver(statement), parameters)
        return cursor.fetchall() if cursor.description else []

    def sql_among(self, statement: str, parameters: Sequence[Any], values: Iterable[Any]) -> list[Any]:
        """Like `sql`, for a statement whose last parameter is a list, written `column {among}`."""
        listed = list(values)
        if self.postgres:
            # An array of narrower integers than the column's is searched anew for every row.
            among = "= ANY(?::bigint[])" if listed and isinstance(listed[0], int) else "= ANY(?)"
            return self.sql(statement.replace("{among}", among), [*parameters, listed]) if listed else []
        rows = []
        for start in range(0, len(listed), _MOST_PARAMETERS):
            part = listed[start : start + _MOST_PARAMETERS]
            marks = f"IN (?{',?' * (len(part) - 1)})"
            rows += self.sql(statement.replace("{among}", marks), [*parameters, *part])
        return rows

    def interrupt(self) -> None:
        """Called from another thread at the deadline. A slow read would stop SQLite's log from resetting."""
        self._overdue = True
        if not self.postgres:
            self._driver.interrupt()

    def check_deadline(self) -> None:
        if self._overdue:
            raise TooSlow

    def _for_driver(self, statement: str) -> str:
        return statement.replace("%", "%%").replace("?", "%s") if self.postgres else statement


def check_label(text: str, field: str) -> str:
    """Text that is about to be stored as an id or a name."""
    if not text.strip():
        raise BadInput(f"{field} is empty.")
    if len(text) > limits.NAME_LENGTH:
        raise BadInput(f"{field} is longer than {limits.NAME_LENGTH} characters.")
    if redact_text(text) != text:
        raise BadInput(f"{field} holds a secret, which would be stored with it.")
    if any(character < " " or "\x7f" <= character <= "\x9f" for character in text):
        raise BadInput(f"{field} holds a control character.")
    return text
