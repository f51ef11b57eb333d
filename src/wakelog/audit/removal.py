"""Takes entries' content out of the proof, and leaves the record that `verify` demands."""

from collections.abc import Iterable
from typing import Any

from wakelog.audit.leaves import PURGED, accounts_for_removals, runs, write_runs
from wakelog.model.events import Actor, Event
from wakelog.storage.transaction import Transaction

_RUNS_AN_ENTRY = 500
_DROP_SALTS = "UPDATE audit_leaves SET salt = NULL WHERE company = ? AND leaf >= ? AND leaf < ?"


def is_permanent(event: Event) -> bool:
    """Such an entry accounts for others, so it is never purged or erased."""
    return accounts_for_removals(event)


def record_removal(tx: Transaction, actor: Actor, leaves: Iterable[int], /, **payload: Any) -> None:
    """Call this no later than the commit that removes the content. `payload` can never be erased."""
    spans = runs(leaves)
    if not spans:
        tx.record(PURGED, actor, payload=payload)
        return
    tx.sql_many(_DROP_SALTS, [(tx.company, span.start, span.stop) for span in spans])
    for start in range(0, len(spans), _RUNS_AN_ENTRY):
        entries = write_runs(spans[start : start + _RUNS_AN_ENTRY])
        tx.record(PURGED, actor, payload={**payload, "entries": entries})
