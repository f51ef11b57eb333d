"""Column types that behave alike on both databases."""

from datetime import datetime
from decimal import Decimal
from typing import Any

import msgspec
from sqlalchemy import BigInteger, Column, Dialect, Integer, LargeBinary, MetaData, Table, Text, TypeDecorator
from sqlalchemy.schema import SchemaItem

from wakelog.model.events import encode
from wakelog.model.times import from_millis, to_millis

metadata = MetaData(naming_convention={"ix": "%(table_name)s_by_%(column_0_N_name)s"})

Label = Text().with_variant(Text(collation="C"), "postgresql")
"""An id or a short name, sorted by code point. It cannot hold NUL."""


class Moment(TypeDecorator[datetime]):
    """Milliseconds since 1970."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else to_millis(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else from_millis(value)


class Prose(TypeDecorator[str]):
    """Any text. It is kept as bytes, because PostgreSQL's text refuses NUL."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> bytes | None:
        return None if value is None else value.encode()

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> str | None:
        return None if value is None else value.decode()


class Json(TypeDecorator[Any]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else encode(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else msgspec.json.decode(value)


class Dollars(TypeDecorator[Decimal]):
    """Kept as text, because SQLite has no exact decimal. Add them in Python."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Decimal | None, dialect: Dialect) -> str | None:
        return None if value is None else f"{value:f}"

    def process_result_value(self, value: str | None, dialect: Dialect) -> Decimal | None:
        return None if value is None else Decimal(value)


def company_table(name: str, *items: SchemaItem) -> Table:
    """Every key begins with the company, so that a distributed PostgreSQL can shard by it."""
    company = Column("company", Integer, primary_key=True, autoincrement=False)
    return Table(name, metadata, company, *items, sqlite_with_rowid=False)
