"""Works out one bounded step of a job: what leaves the hot store, and which files replace which.

These only read. They run in a process of their own, so that neither the server nor the writer waits for them.
"""

from collections.abc import Sequence
from typing import NamedTuple

from wakelog.audit.removal import is_permanent
from wakelog.log import rows
from wakelog.model.events import Actor, Event, Subject, encode
from wakelog.model.retention import Action
from wakelog.model.times import to_millis
from wakelog.query.terms import event_terms
from wakelog.storage import index
from wakelog.storage.archive import reading
from wakelog.storage.archive.catalog import ArchiveFile
from wakelog.storage.archive.conditions import moment
from wakelog.storage.archive.shelf import shelf_for
from wakelog.storage.archive.writing import Built, build
from wakelog.storage.reader import Reader

HOT_EVENTS = 4_000
EXPIRED_EVENTS = 16_384

_HOT_BYTES = 16 * 1024 * 1024
_READ_AT_ONCE = 200
_NOBODY = Actor("system", "erased")


class Step(NamedTuple):
    hot: Sequence[index.Entry] = ()
    """Events that leave the hot store."""
    remains: Sequence[bytes] = ()
    """What takes the place of erased ones there."""
    retired: Sequence[ArchiveFile] = ()
    built: Built | None = None
    removed: Sequence[bytes] = ()
    """The events that are purged or erased, as they were."""


def from_hot(reader: Reader, action: Action, seqs: list[int]) -> tuple[Step, list[int]]:
    """The step for as many of these as fit in one, and the rest. All or none must be audit entries."""
    found: list[tuple[Event, bytes]] = []
    size = 0
    while seqs and size < _HOT_BYTES:
        for _, _, json, _ in rows.hot(reader, seqs[:_READ_AT_ONCE]):
            found.append((rows.decode_event(json), json))
            size += len(json)
        seqs = seqs[_READ_AT_ONCE:]
    found = [(event, json) for event, json in found if _applies(action, event)]
    hot = [index_entry(event) for event, _ in found]
    if action == "archive":
        built = build(shelf_for(reader.settings), reader.company, added=found) if found else None
        return Step(hot, built=built), seqs
    remains = [encode(erased(event)) for event, _ in found] if action == "erase" else []
    return Step(hot, remains, removed=[json for _, json in found]), seqs


def from_file(reader: Reader, action: Action, file: ArchiveFile, seqs: list[int]) -> Step:
    return _without(reader, action, file, f"WHERE {reading.among(seqs)}")


def expired_in(reader: Reader, file: ArchiveFile, kept_from: int) -> Step:
    oldest = f'WHERE "time" < {moment(kept_from)} ORDER BY "time" LIMIT {EXPIRED_EVENTS}'
    return _without(reader, "purge", file, oldest)


def merged(reader: Reader, files: list[ArchiveFile]) -> Step:
    return Step(retired=files, built=build(shelf_for(reader.settings), reader.company, files))


def index_entry(event: Event) -> index.Entry:
    return to_millis(event.at), event.seq, event.audit is not None, event_terms(event)


def _without(reader: Reader, action: Action, file: ArchiveFile, selection: str) -> Step:
    shelf = shelf_for(reader.settings)
    found = [(rows.decode_event(json), json) for _, json, _ in reading.fetch(shelf, [file], selection)]
    if not (found := [(event, json) for event, json in found if _applies(action, event)]):
        return Step()
    remains = [erased(event) for event, _ in found] if action == "erase" else []
    seqs = [event.seq for event, _ in found]
    built = build(shelf, reader.company, [file], seqs, [(event, encode(event)) for event in remains])
    return Step(retired=[file], built=built, removed=[json for _, json in found])


def _applies(action: Action, event: Event) -> bool:
    return action == "archive" or not (is_permanent(event) or (action == "erase" and event.erased))


def erased(event: Event) -> Event:
    return Event(
        id=event.id,
        time=event.time,
        type=event.type,
        status=event.verb,
        actor=_NOBODY,
        subject=Subject("event", event.id),
        category=event.category,
        reporter=_NOBODY.id,
        received=event.received,
        seq=event.seq,
        audit=event.audit,
        archived=event.archived,
        imported=event.imported,
        erased=True,
    )
