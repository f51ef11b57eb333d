"""A progress bar on standard error, shown only on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from wakelog.cli.terminal import safe


class Advance(Protocol):
    def __call__(self, done: float, status: str = "") -> None:
        """`done` is how much of the total is finished so far; `status` is shown beside the bar."""


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Advance]:
    if not sys.stderr.isatty():
        yield lambda done, status="": None
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[status]}", markup=False),
        TimeRemainingColumn(compact=True),
        console=Console(stderr=True),
        refresh_per_second=4,
        redirect_stdout=False,
        transient=True,
    ) as bar:
        task = bar.add_task(safe(description), total=total, status="")
        yield lambda done, status="": bar.update(task, completed=done, status=safe(status))
