"""Other tables copy text out of events. When an event is purged or erased, so are its copies."""

from wakelog.fleet.approvals.deciding import forget_words
from wakelog.model.events import Event
from wakelog.model.times import to_millis
from wakelog.storage.schema.retention import signoffs
from wakelog.storage.transaction import Transaction

SIGNOFF_REQUESTED = "admin.signoff_requested"


def forget(tx: Transaction, events: list[Event]) -> None:
    for forget_in in (_task_titles, _signoff_reasons, forget_words):
        forget_in(tx, events)


def _task_titles(tx: Transaction, events: list[Event]) -> None:
    # A title that a later event gave again is that event's.
    titles = {
        (tx.company, event.task, event.task_title.encode(), to_millis(event.at))
        for event in events
        if event.task is not None and event.task_title is not None
    }
    tx.sql_many("DELETE FROM task_titles WHERE company = ? AND task = ? AND title = ? AND time <= ?", titles)


def _signoff_reasons(tx: Transaction, events: list[Event]) -> None:
    for event in events:
        if event.type == SIGNOFF_REQUESTED and not event.imported:
            tx.update(signoffs, signoffs.c.id == event.subject.id, reason=None)
