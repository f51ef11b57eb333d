"""Finds what webhooks have to send: through the search index, a long step of the log at a time."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from sqlalchemy import Row

from wakelog.access import Caller
from wakelog.access.credentials import member_as_caller
from wakelog.log import rows, search
from wakelog.log.scope import resolve, visible_to
from wakelog.log.sentences import names_in
from wakelog.model.events import Event
from wakelog.query.grammar import parse
from wakelog.query.matcher import matches
from wakelog.query.tree import NOTHING, Node, all_of
from wakelog.storage import index
from wakelog.storage.reader import Reader
from wakelog.storage.segments import SEQ_MASK

STEP = 50_000
BATCH = 100

_ARCHIVE_STEP = 2_000
_GAP_MILLIS = 3_600_000
_MOST_WINDOWS = 8
_IN_STEP = "FROM events WHERE company = ? AND seq > ? AND seq <= ?"

_parsed = lru_cache(maxsize=1_000)(parse)


class Step(NamedTuple):
    """The log after one seq, up to and including `end`."""

    after: int
    end: int
    windows: list[tuple[int, int]]
    """The first and last times of its hot events, in a few stretches: the index is in order of time."""
    archived: list[Event]


class Batch(NamedTuple):
    """All that a webhook has to send, from its position up to `end`."""

    hook: Row[Any]
    viewer: Caller | None
    events: list[Event]
    names: Mapping[tuple[str, str], str]
    end: int
    more: bool


def next_batches(reader: Reader, hooks: Sequence[Row[Any]]) -> list[Batch]:
    last = rows.last_seq(reader)
    step_after = cache(partial(_step, reader, last))
    creator = cache(partial(member_as_caller, reader, reader.company))
    batches = []
    for hook in hooks:
        viewer, step = creator(hook.creator), step_after(hook.position)
        visible = visible_to(viewer) if viewer and viewer.can("log") else NOTHING
        # `since:1h` is read as at its creation. Or it would drop what had waited for an hour.
        query = all_of([resolve(reader, _parsed(hook.q, hook.created)), visible])
        archived = {event.seq: event for event in step.archived if matches(query, event)}
        seqs = sorted([*_hot_matches(reader, query, step), *archived])[:BATCH]
        end = seqs[-1] if len(seqs) == BATCH else step.end
        hot = rows.json_by_seq(reader, seqs)
        found = (archived.get(seq) or rows.decode_event(hot[seq][0]) for seq in seqs)
        events = [event for event in found if not event.imported and not event.erased]
        names = names_in(reader, viewer, events) if viewer and events else {}
        batches.append(Batch(hook, viewer, events, names, end, end < last))
    return batches


def _step(reader: Reader, last: int, after: int) -> Step:
    end = min(last, after + STEP)
    bounds = (reader.company, after, end)
    ((count, earliest, latest),) = reader.sql(f"SELECT count(*), min(time), max(time) {_IN_STEP}", bounds)
    windows = [(earliest, latest)] if count else []
    if count and latest - earliest > _GAP_MILLIS:
        # One late event must not have every match since its time looked at again.
        hours = reader.sql(f"SELECT min(time), max(time) {_IN_STEP} GROUP BY time / {_GAP_MILLIS}", bounds)
        windows = hours if len(hours) <= _MOST_WINDOWS else windows
    if count == end - after:
        return Step(after, end, windows, [])
    end = min(end, after + _ARCHIVE_STEP)
    hot = {seq for (seq,) in reader.sql(f"SELECT seq {_IN_STEP}", (reader.company, after, end))}
    missing = search.by_seqs(reader, [seq for seq in range(after + 1, end + 1) if seq not in hot])
    return Step(after, end, windows, [hit.event for hit in missing.values()])


def _hot_matches(reader: Reader, query: Node, step: Step) -> list[int]:
    """Their seqs: at least the first `BATCH`."""
    seqs = []
    for part in index.slices(reader, query):
        segment = part.segment
        after, end = step.after - segment.first_seq, step.end - segment.first_seq
        for earliest, latest in step.windows if end >= 0 and after < SEQ_MASK else ():
            low = max(part.low, segment.position_at(max(earliest, segment.earliest)))
            high = min(part.high, segment.position_at(min(latest, segment.latest) + 1))
            if low < high:
                matching, parameters = part._replace(low=low, high=high).matching(reader)
                statement = (
                    f"SELECT position & {SEQ_MASK} FROM ({matching}) AS matching"
                    f" WHERE (position & {SEQ_MASK}) BETWEEN ? AND ? ORDER BY 1 LIMIT {BATCH}"
                )
                found = reader.sql(statement, [*parameters, after + 1, end])
                seqs += [segment.first_seq + offset for (offset,) in found]
    return seqs
