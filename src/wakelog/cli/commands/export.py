import shutil
import sys
import time
from collections.abc import Callable
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from wakelog import Client
from wakelog.cli.options import DEFAULT_URL, Key, Url
from wakelog.cli.progress import progress
from wakelog.cli.queries import TAKES_QUERY, Words, Zone, local_zone, pointing_at_errors, query_from
from wakelog.cli.terminal import on_terminal, remark
from wakelog.model.problems import BadInput, Throttled

app = typer.Typer()


class Format(StrEnum):
    jsonl = "jsonl"
    csv = "csv"
    pdf = "pdf"
    bundle = "bundle"


@app.command(context_settings=TAKES_QUERY)
def export(
    words: Words = None,
    format: Annotated[
        Format | None,
        typer.Option(help="`bundle` is the whole audit trail. Default: the output's ending, else jsonl."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Default: a new file here, or the pipe."),
    ] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait out the rate limit, as on a terminal.")] = False,
    tz: Zone = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Save all the events that match a query. Nothing is written until the whole file has arrived."""
    query = query_from(words)
    format = format or Format.__members__.get(output.suffix[1:].lower() if output else "", Format.jsonl)
    if format is Format.bundle and query:
        raise BadInput("A bundle is the whole audit trail, so it takes no query.")
    if output is not None:
        _check_place(output)
    elif on_terminal():
        name, ending = ("audit", "jsonl") if format is Format.bundle else ("events", format)
        output = Path(f"wakelog-{name}-{datetime.now().astimezone():%Y%m%d-%H%M%S}.{ending}")
    route, params = "/audit/bundle", {}
    if format is not Format.bundle:
        route, params = "/export", {"q": query, "format": format.value, "tz": tz or local_zone()}

    def fetch(path: Path) -> int:
        with Client(url, key) as client, pointing_at_errors(query), progress("Exporting") as advance:
            return client.download(
                route, path, params=params, progress=lambda size: advance(0, _megabytes(size))
            )

    patient = wait or sys.stderr.isatty()
    if output is not None:
        remark(f"Saved {output} ({_megabytes(_in_turn(fetch, output, patient))}).")
        return
    with TemporaryDirectory() as folder:
        _in_turn(fetch, whole := Path(folder, "export"), patient)
        with whole.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)


def _check_place(output: Path) -> None:
    if not output.parent.is_dir():
        raise BadInput(f"There is no folder {output.parent}.")
    # The whole file is renamed into place, which would replace a device or a pipe.
    if output.exists() and not output.is_file():
        raise BadInput(f"{output} is not a plain file. For standard output, leave out --output.")


def _in_turn(fetch: Callable[[Path], int], path: Path, patient: bool) -> int:
    while True:
        try:
            return fetch(path)
        except Throttled as refusal:
            if not patient:
                raise Throttled(f"{refusal.detail} Or add --wait.") from None
            seconds = refusal.retry_after or 1
        remark(f"You exported a moment ago. Waiting {seconds} s for your next turn.")
        with progress("Waiting", seconds) as advance:
            for waited in range(seconds):
                advance(waited)
                time.sleep(1)


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 100_000 else f"{size:,} bytes"
