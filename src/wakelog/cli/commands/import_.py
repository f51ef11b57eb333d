import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from wakelog import Client
from wakelog.cli.importing.conventions import DateOrder, DecimalMark
from wakelog.cli.importing.reading import Reader, Spelling
from wakelog.cli.importing.upload import Outcome, name_agents, upload
from wakelog.cli.options import DEFAULT_URL, Key, Url
from wakelog.cli.progress import Advance, progress
from wakelog.cli.terminal import count, remark, say, warn
from wakelog.model.problems import BadInput, Conflict, Forbidden
from wakelog.query.moments import zone_named

app = typer.Typer()

FAULTS_ON_A_TERMINAL = 100


@app.command()
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file, or - for standard input.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the file and store nothing.")] = False,
    show: Annotated[
        bool, typer.Option("--show", help="A dry run that prints each event as it would be sent.")
    ] = False,
    tz: Annotated[
        str | None, typer.Option(metavar="ZONE", help="The zone of times that name none. Default: UTC.")
    ] = None,
    date_order: Annotated[DateOrder | None, typer.Option(help="How to read 01/02/2027.")] = None,
    decimal: Annotated[DecimalMark | None, typer.Option(help="How to read a cost such as 1,234.")] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Such as cp1252. Default: UTF-8 or UTF-16.")
    ] = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Import history from JSON Lines, JSON, CSV or TSV.

    The file may be gzipped. Bad rows are named by line and the others are kept. Importing a file again adds
    nothing. Needs a service key, or a member's key with the `manage` permission.
    """
    reader = Reader(file, _spelling(encoding, tz, date_order, decimal))
    dry_run = dry_run or show
    size = file.stat().st_size if file.is_file() else None
    with progress(f"{'Checking' if dry_run else 'Importing'} {file.name}", size) as advance:
        tally = Tally(reader, advance)
        try:
            if dry_run:
                from wakelog.cli.importing.rehearsal import rehearse

                rehearse(reader, tally.record, show=show)
            else:
                with Client(url, key) as client:
                    upload(client, reader, tally.record)
                    _pass_on_names(client, reader)
        except BaseException:
            if tally.rows and not dry_run:
                remark(
                    f"Stopped early. {tally.summary()} The same command carries on without adding any twice."
                )
            raise
    if not tally.rows:
        warn(f"{file} holds no events.")
    for assumption in reader.assumptions():
        remark(assumption)
    (remark if show else say)(tally.rehearsal_summary() if dry_run else tally.summary())
    raise typer.Exit(1 if tally.faults else 0)


def _pass_on_names(client: Client, reader: Reader) -> None:
    try:
        name_agents(client, reader.agent_names)
    except (BadInput, Conflict, Forbidden) as problem:
        warn(f"New agents are called by their ids, not by the file's names. {problem.detail}")


def _spelling(
    encoding: str | None, tz: str | None, order: DateOrder | None, mark: DecimalMark | None
) -> Spelling:
    zone = zone_named(tz) if tz else None
    try:
        "a".encode(encoding or "utf-8")
    except LookupError:
        raise BadInput(
            f"--encoding {encoding} is not known. Examples: cp1252, mac-roman, shift-jis."
        ) from None
    return Spelling(encoding, zone, order, mark)


@dataclass
class Tally:
    reader: Reader
    advance: Advance
    accepted: int = 0
    duplicates: int = 0
    faults: int = 0

    @property
    def rows(self) -> int:
        return self.accepted + self.duplicates + self.faults

    def record(self, outcome: Outcome) -> None:
        self.accepted += outcome.accepted
        self.duplicates += outcome.duplicates
        for fault in outcome.faults:
            self.faults += 1
            if self.faults <= FAULTS_ON_A_TERMINAL or not sys.stderr.isatty():
                remark(f"line {fault.line}: {fault.detail}")
            elif self.faults == FAULTS_ON_A_TERMINAL + 1:
                remark("More rows are bad. To list them all, add: 2> faults.txt")
        self.advance(self.reader.position(), count(self.rows, "row"))

    def summary(self) -> str:
        stored = count(self.accepted, "event")
        return f"Imported {stored}; {self.duplicates:,} already there; {self.faults:,} rejected."

    def rehearsal_summary(self) -> str:
        good = count(self.accepted, "event")
        repeats = f" {self.duplicates:,} repeated in the file;" if self.duplicates else ""
        return f"Dry run: {good} to import;{repeats} {self.faults:,} rejected. Nothing was stored."
