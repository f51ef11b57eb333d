"""Brings a database up to this version's schema, in one transaction."""

import os
from pathlib import Path

from sqlalchemy import Connection, inspect
from sqlalchemy.exc import DBAPIError

from wakelog.storage.database import CannotOpen, Database
from wakelog.storage.statistics import plant_statistics

_FOLDER = Path(__file__).parent
_MIGRATION_LOCK = 0x57414B4D


def revisions() -> list[str]:
    """Read from the file names, because importing Alembic would slow every start."""
    return sorted(path.name.partition("_")[0] for path in (_FOLDER / "versions").glob("[0-9]*.py"))


def upgrade(database: Database) -> None:
    try:
        if not database.postgres:
            # SQLite gives its log and shared-memory files the mode of this one.
            os.close(os.open(str(database.url.database), os.O_CREAT | os.O_RDWR, 0o600))
        with database.writing() as connection:
            if database.postgres:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
            _upgrade(connection)
    except (DBAPIError, OSError) as error:
        reason = str(getattr(error, "orig", error)).partition("\n")[0]
        raise CannotOpen(f"The database cannot be opened: {reason}") from None


def _upgrade(connection: Connection) -> None:
    known, current = revisions(), None
    if inspect(connection).has_table("alembic_version"):
        current = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if current == known[-1]:
        return
    if current is not None and current not in known:
        raise CannotOpen(
            f"This database was written by a newer version of Wakelog (schema {current}; this one knows up "
            f"to {known[-1]}). Upgrade Wakelog. Nothing was changed."
        )
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    command.upgrade(config, "head")
    if connection.dialect.name == "sqlite":
        plant_statistics(connection)
