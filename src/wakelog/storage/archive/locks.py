"""Lets one job at a time, on any node, change a company's archive. A lock ends with its process."""

import fcntl
from collections.abc import Callable
from pathlib import Path

from wakelog.model.problems import Unavailable
from wakelog.storage.database import Database, outage

_ARCHIVE_LOCK = 0x57414B41

Release = Callable[[], None]


def try_lock(database: Database, company: int) -> Release | None:
    """None if another has it. While it is held no file comes or goes, which is what a backup needs."""
    try:
        return (_on_postgres if database.postgres else _on_this_machine)(database, company)
    except Exception as error:
        raise outage(error) or Unavailable(f"The archive cannot be locked: {error}") from None


def _on_this_machine(database: Database, company: int) -> Release | None:
    folder = Path(f"{database.url.database}-locks")
    folder.mkdir(mode=0o700, exist_ok=True)
    lock = (folder / str(company)).open("a")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        return None
    return lock.close


def _on_postgres(database: Database, company: int) -> Release | None:
    import psycopg

    address = database.url.set(drivername="postgresql").render_as_string(hide_password=False)
    connection = psycopg.connect(address, autocommit=True, connect_timeout=5)
    # So that PostgreSQL notices a node that lost power within a minute, not after hours.
    connection.execute("SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 5")
    if connection.execute("SELECT pg_try_advisory_lock(%s, %s)", (_ARCHIVE_LOCK, company)).fetchall()[0][0]:
        return connection.close
    connection.close()
    return None
