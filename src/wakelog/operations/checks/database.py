"""The database's own structure, and each hot event's rows."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import inspect

from wakelog.audit.leaves import accounts_for_removals
from wakelog.log import ids, rows
from wakelog.model.events import Event
from wakelog.model.times import to_millis
from wakelog.operations.hot_rows import COLUMNS, hot_rows
from wakelog.storage.archive import catalog
from wakelog.storage.reader import Reader
from wakelog.storage.schema import metadata
from wakelog.storage.schema.log import AMOUNTS


def faults(reader: Reader) -> Iterator[str]:
    if not reader.postgres:
        yield from (
            f"SQLite says: {line}" for (line,) in reader.sql("PRAGMA integrity_check") if line != "ok"
        )
    found = inspect(reader.connection)
    for table in metadata.sorted_tables:
        if not found.has_table(table.name):
            yield f"The table {table.name} is missing."
            continue
        present = {one["name"] for one in (*found.get_columns(table.name), *found.get_indexes(table.name))}
        for kind, parts in (("column", table.columns), ("index", table.indexes)):
            for name in sorted({str(part.name) for part in parts} - present):
                yield f"The table {table.name} lacks its {kind} {name}."


def event_faults(reader: Reader) -> Iterator[str]:
    last_seq = rows.last_seq(reader)
    accounted = sum(file.events for file in catalog.live_files(reader))
    for part in hot_rows(reader):
        seqs = ids.seqs_of(reader, [event.id for _, event in part if event])
        for row, event in part:
            accounted += 1 + (_purged_by(event) if event else 0)
            if event is None:
                yield f"The event at seq {row['seq']} cannot be read."
            elif wrong := _differing(row, event):
                yield f"The event at seq {row['seq']} disagrees with its row's {', '.join(wrong)}."
            elif seqs.get(event.id) != event.seq:
                yield f"The event at seq {event.seq} cannot be found by its id."
            elif event.seq > last_seq:
                yield f"The event at seq {event.seq} is past the log's counter, which stands at {last_seq}."
    if accounted < last_seq:
        yield f"Of {last_seq:,} events, {last_seq - accounted:,} cannot be found, and were not purged."


def _differing(row: dict[str, Any], event: Event) -> list[str]:
    usage = event.usage
    expected = {name: getattr(event, name, None) for name in COLUMNS[1:-1]}
    expected |= {"time": to_millis(event.at), "actor": event.actor.id, "model": usage and usage.model}
    expected |= zip(AMOUNTS, rows.amounts(usage), strict=True)
    return [name for name, value in expected.items() if row[name] != value]


def _purged_by(event: Event) -> int:
    about = event.payload if accounts_for_removals(event) else None
    return int(about["count"]) if about and about.get("action") == "purge" else 0
