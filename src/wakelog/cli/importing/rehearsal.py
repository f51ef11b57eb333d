"""A dry run: holds each event to the server's own checks, with no server."""

import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing

import msgspec

from wakelog.cli.importing.rows import Fault, Ready, quoted
from wakelog.cli.importing.upload import Outcome, batches
from wakelog.cli.output import print_json
from wakelog.log.checks import category_and_verb, read_report
from wakelog.log.drafts import digest
from wakelog.model.problems import BadInput
from wakelog.model.redaction import redact_text
from wakelog.model.times import system_clock, to_millis


def rehearse(rows: Iterable[Ready | Fault], record: Callable[[Outcome], None], *, show: bool) -> None:
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE seen (id TEXT PRIMARY KEY, digest INTEGER, line INTEGER) WITHOUT ROWID")
        for batch in batches(rows):
            outcome = Outcome(0, 0, batch.faults)
            for event in batch.events:
                try:
                    is_new = _check(event, seen)
                except BadInput as problem:
                    outcome.faults.append(Fault(event.line, redact_text(problem.detail)))
                    continue
                outcome.accepted += is_new
                outcome.duplicates += not is_new
                if show and is_new:
                    print_json(msgspec.Raw(event.json))
            outcome.faults.sort()
            record(outcome)


def _check(event: Ready, seen: sqlite3.Connection) -> bool:
    """Whether it is the first in the file with its id."""
    report = read_report(event.json, system_clock(), importing=True)
    category_and_verb(report.type)
    content = digest(report, to_millis(report.time) if report.time else None)
    if seen.execute("INSERT OR IGNORE INTO seen VALUES (?, ?, ?)", (report.id, content, event.line)).rowcount:
        return True
    earlier, line = seen.execute("SELECT digest, line FROM seen WHERE id = ?", (report.id,)).fetchone()
    if earlier != content:
        raise BadInput(f"Line {line} has the id {quoted(report.id)} too, with other content.")
    return False
