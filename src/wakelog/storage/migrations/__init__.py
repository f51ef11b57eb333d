"""Brings a database up to this version's schema, in one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, inspect, text
from sqlalchemy.exc import DBAPIError

from wakelog.storage.database import CannotOpen, Database
from wakelog.storage.statistics import plant_statistics

_FOLDER = Path(__file__).parent
_MIGRATION_LOCK = 0x57414B4D
_CLOSED = "wakelog_closed"


def revisions() -> list[str]:
    """Read from the file names, because importing Alembic would slow every start."""
    return sorted(path.name.partition("_")[0] for path in (_FOLDER / "versions").glob("[0-9]*.py"))


def upgrade(database: Database) -> None:
    with changing(database) as connection:
        migrate(connection)


@contextmanager
def changing(database: Database) -> Iterator[Connection]:
    """A transaction beside which no other node changes the schema."""
    try:
        if not database.postgres:
            # SQLite gives its log and shared-memory files the mode of the first.
            for path in (Path(f"{database.url.database}{ending}") for ending in ("", "-turn")):
                # Opening and closing one that is in use would drop this process's locks on it.
                if not path.exists():
                    path.touch(mode=0o600)
        with database.writing() as connection:
            if database.postgres:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
            yield connection
    except (DBAPIError, OSError) as error:
        reason = str(getattr(error, "orig", error)).partition("\n")[0]
        raise CannotOpen(f"The database cannot be opened: {reason}") from None


def migrate(connection: Connection, revision: str | None = None) -> None:
    """To that revision, or else the latest."""
    revision = revision or revisions()[-1]
    if _current(connection) == revision:
        return
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    command.upgrade(config, revision)
    if connection.dialect.name == "sqlite" and revision == revisions()[-1]:
        plant_statistics(connection)


def require_current(connection: Connection) -> None:
    """For a command that only reads, and so must not migrate under a server that is still running."""
    if (current := _current(connection)) is None:
        raise CannotOpen("That database holds no Wakelog install. Pass the server's --data or --db.")
    if current != revisions()[-1]:
        raise CannotOpen(f"This database is from an older Wakelog (schema {current}). Use that version.")


def close(connection: Connection, reason: str) -> None:
    """From now on every server and command refuses this database, and gives the reason."""
    reopen(connection)
    connection.exec_driver_sql(f"CREATE TABLE {_CLOSED} (reason text)")
    connection.execute(text(f"INSERT INTO {_CLOSED} VALUES (:reason)"), {"reason": reason})


def reopen(connection: Connection) -> None:
    connection.exec_driver_sql(f"DROP TABLE IF EXISTS {_CLOSED}")


def why_closed(connection: Connection) -> str | None:
    closed = inspect(connection).has_table(_CLOSED)
    return connection.exec_driver_sql(f"SELECT reason FROM {_CLOSED}").scalar() if closed else None


def _current(connection: Connection) -> str | None:
    if reason := why_closed(connection):
        raise CannotOpen(reason)
    known, current = revisions(), None
    if inspect(connection).has_table("alembic_version"):
        current = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if current is not None and current not in known:
        raise CannotOpen(
            f"This database was written by a newer version of Wakelog (schema {current}; this one knows up "
            f"to {known[-1]}). Upgrade Wakelog. Nothing was changed."
        )
    return current
