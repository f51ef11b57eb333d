"""For commands that work on the storage itself, on the server's machine."""

import os
from collections.abc import Callable
from contextlib import closing
from typing import Any, TypeVar

from wakelog.model.problems import Forbidden, NotFound, Problem
from wakelog.model.times import system_clock
from wakelog.rules import RULES
from wakelog.storage import migrations, writer
from wakelog.storage.database import Database
from wakelog.storage.settings import Settings

T = TypeVar("T")


def existing(settings: Settings) -> Settings:
    """So that a mistyped folder is not taken for a new, empty install."""
    if not settings.db and not settings.sqlite_file.exists():
        raise NotFound(f"There is no Wakelog database in {settings.data}. Pass the server's --data or --db.")
    if not settings.db and os.geteuid() == 0 and (user := settings.sqlite_file.stat().st_uid):
        raise Forbidden(
            f"As root this could leave files that the server cannot open. Run it with: sudo -u '#{user}'"
        )
    return settings


def write(settings: Settings, company: int, change: Callable[..., T], *arguments: Any) -> T:
    """Commit one change. It takes turns with a running server's writer."""
    with closing(Database(settings, writing=True)) as database:
        migrations.upgrade(database)
        (outcome,) = writer.commit(database, RULES, [writer.Job(company, system_clock(), change, arguments)])
    if isinstance(outcome, Problem):
        raise outcome
    result: T = outcome.result
    return result
