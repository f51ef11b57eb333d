"""Gives an event that names a task the task's latest known title."""

from collections.abc import Iterator

from wakelog.model.events import Event
from wakelog.model.times import from_millis, timestamp, to_millis
from wakelog.storage.transaction import Transaction

_KNOWN = "SELECT task, title, time FROM task_titles WHERE company = ? AND task {among}"
_LEARN = """
    INSERT INTO task_titles (company, task, title, time) VALUES (?, ?, ?, ?)
    ON CONFLICT (company, task) DO UPDATE SET title = excluded.title, time = excluded.time
    WHERE excluded.time >= task_titles.time
"""


def complete_titles(tx: Transaction, events: list[Event]) -> Iterator[Event]:
    untitled = {event.task for event in events if event.task is not None and event.task_title is None}
    latest = {
        task: (title.decode(), timestamp(from_millis(time)))
        for task, title, time in tx.sql_among(_KNOWN, [tx.company], untitled)
    }
    learned: dict[str, Event] = {}
    for event in events:
        if event.task is None:
            continue
        known = latest.get(event.task)
        if event.task_title is None:
            if known:
                event.task_title = known[0]
                yield event
        elif known is None or event.time >= known[1]:
            latest[event.task] = event.task_title, event.time
            learned[event.task] = event
    if learned:
        rows = [
            (tx.company, task, latest[task][0].encode(), to_millis(by.at)) for task, by in learned.items()
        ]
        tx.sql_many(_LEARN, sorted(rows))
