"""A job's changes to the database. Each step is one commit, so an event is always in exactly one place.

A kill before a step's commit leaves a file that is listed but not live, and a kill after it leaves the
files that the step retired. The next job deletes both kinds.
"""

from typing import NamedTuple

from wakelog.audit.removal import record_removal
from wakelog.log import ids, rollups, rows
from wakelog.log.charges import remove_charges
from wakelog.log.drafts import Draft
from wakelog.model.events import Actor, Event
from wakelog.model.problems import Conflict, Unavailable
from wakelog.model.retention import Action
from wakelog.model.times import from_millis, timestamp, to_millis
from wakelog.retention import copies, policy
from wakelog.retention.steps import Step, index_entry
from wakelog.storage import index
from wakelog.storage.archive.catalog import ArchiveFile
from wakelog.storage.reader import Reader
from wakelog.storage.schema.retention import archive_files, retention_runs
from wakelog.storage.segments import Segment
from wakelog.storage.transaction import WAKELOG, Transaction

_REINDEXED_AT_ONCE = 1_000


class Warrant(NamedTuple):
    """Why events go: a sign-off and the owner who gave it, or else that they are from before `kept_from`."""

    action: Action
    signoff: str | None = None
    by: Actor = WAKELOG
    kept_from: int = 0


class Interrupted(Unavailable):
    """The work is not at fault, and whoever comes next goes on with it."""


class PolicyChanged(Conflict):
    """The events of this step are to be kept after all."""


def take_turn(tx: Transaction) -> int:
    turn = _turn(tx) + 1
    tx.put(retention_runs, turn=turn)
    return turn


def announce(tx: Transaction, turn: int, file: ArchiveFile) -> None:
    _check_turn(tx, turn)
    tx.insert(archive_files, **file._asdict(), live=False)


def commit(tx: Transaction, turn: int, step: Step, warrant: Warrant) -> None:
    _check_turn(tx, turn)
    if step.removed:
        _account_for(tx, list(map(rows.decode_event, step.removed)), warrant)
    if step.hot:
        _change_hot(tx, step)
    if step.retired:
        tx.update(archive_files, archive_files.c.name.in_([file.name for file in step.retired]), live=False)
    if step.built:
        tx.update(archive_files, archive_files.c.name == step.built.file.name, live=True)
    tx.signal("retention")


def dead_files(tx: Transaction, turn: int) -> list[str]:
    # A file that a later job has announced looks dead too, until that job commits.
    _check_turn(tx, turn)
    return [row.name for row in tx.all(tx.select(archive_files, ~archive_files.c.live))]


def unlist(tx: Transaction, names: list[str]) -> None:
    tx.sql_among(
        "DELETE FROM archive_files WHERE company = ? AND NOT live AND name {among}", [tx.company], names
    )


def scrub(tx: Transaction, turn: int, segment: Segment, begun: bool) -> bool:
    _check_turn(tx, turn)
    if (seqs := index.scrub(tx, segment, begun)) is None:
        return False
    for start in range(0, len(seqs), _REINDEXED_AT_ONCE):
        found = rows.hot(tx, seqs[start : start + _REINDEXED_AT_ONCE])
        index.add(tx, [index_entry(rows.decode_event(json)) for _, _, json, _ in found])
    return True


def note_traces(tx: Transaction, left: bool) -> None:
    tx.update(retention_runs, traces=left)


def left_traces(reader: Reader) -> bool:
    return reader.first(reader.select(retention_runs, retention_runs.c.traces)) is not None


def _turn(reader: Reader) -> int:
    return run.turn if (run := reader.first(reader.select(retention_runs))) else 0


def _check_turn(tx: Transaction, turn: int) -> None:
    # A node that is cut off from PostgreSQL loses its lock without being told.
    if _turn(tx) != turn:
        raise Interrupted("Another node has taken this work over. Send this again.", retry_after=5)


def _account_for(tx: Transaction, events: list[Event], warrant: Warrant) -> None:
    about: dict[str, object] = {"action": warrant.action, "count": len(events)}
    if warrant.signoff is None:
        if policy.kept_from(policy.current(tx), tx.now) < warrant.kept_from:
            raise PolicyChanged("The retention settings changed meanwhile.")
        # Sent again, these would be refused as too old. A sign-off keeps ids, or a retry would undo it.
        ids.forget(tx, [event.id for event in events])
        about["before"] = timestamp(from_millis(warrant.kept_from))
    else:
        policy.refuse_under_hold(tx)
        about["signoff"] = warrant.signoff
    note_traces(tx, True)
    copies.forget(tx, events)
    record_removal(tx, warrant.by, [event.audit for event in events if event.audit is not None], **about)


def _change_hot(tx: Transaction, step: Step) -> None:
    last_seq = rows.last_seq(tx)
    seqs = [seq for _, seq, _, _ in step.hot]
    rollups.adjust(tx, seqs, last_seq, -1)
    remove_charges(tx, seqs)
    rows.delete(tx, list(step.hot))
    if remains := [_as_draft(rows.decode_event(json)) for json in step.remains]:
        rows.insert(tx, remains)
        rollups.adjust(tx, [draft.event.seq for draft in remains], last_seq, 1)


def _as_draft(event: Event) -> Draft:
    draft = Draft(0, event, to_millis(event.at), None, named=True)
    draft.seal()
    return draft
