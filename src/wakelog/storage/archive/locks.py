"""Lets one job at a time, on any node, change a company's archive. A lock ends with its process."""

import fcntl
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from wakelog.model.problems import Unavailable
from wakelog.storage.database import Database, outage

_ARCHIVE_LOCK = 0x57414B41

Release = Callable[[], None]


def try_lock(database: Database, *companies: int) -> Release | None:
    """None if another has one of them. While they are held no file comes or goes, as a backup needs."""
    try:
        return (_on_postgres if database.postgres else _on_this_machine)(database, companies)
    except Exception as error:
        raise outage(error) or Unavailable(f"The archive cannot be locked: {error}") from None


def _on_this_machine(database: Database, companies: Sequence[int]) -> Release | None:
    folder = Path(f"{database.url.database}-locks")
    folder.mkdir(mode=0o700, exist_ok=True)
    with ExitStack() as held:
        try:
            for company in companies:
                lock = held.enter_context((folder / str(company)).open("a"))
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return None
        return held.pop_all().close


def _on_postgres(database: Database, companies: Sequence[int]) -> Release | None:
    import psycopg

    address = database.url.set(drivername="postgresql").render_as_string(hide_password=False)
    connection = psycopg.connect(address, autocommit=True, connect_timeout=5)
    # So that PostgreSQL notices a node that lost power within a minute, not after hours.
    connection.execute("SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 5")
    statement = "SELECT pg_try_advisory_lock(%s, %s)"
    if all(connection.execute(statement, (_ARCHIVE_LOCK, company)).fetchall()[0][0] for company in companies):
        return connection.close
    connection.close()
    return None
