"""Finds and adds up archived events."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from typing import Any

from wakelog.query.periods import END_OF_TIME
from wakelog.query.tree import IS_RESTRICTED, Node, assume
from wakelog.storage.archive import catalog, engine
from wakelog.storage.archive.catalog import ArchiveFile
from wakelog.storage.archive.conditions import condition, moment
from wakelog.storage.archive.layout import TO_EVENTS, json_of
from wakelog.storage.archive.shelf import Shelf, shelf_for
from wakelog.storage.reader import Reader
from wakelog.storage.segments import Place

Found = tuple[Place, bytes, bool]
"""An event's place, its JSON, and whether it is an audit entry."""

_MOST_OPEN = 16
_PICOS = 12
_PLACE = 'epoch_ms("time"), seq, audit IS NOT NULL'


def newest(
    reader: Reader, query: Node, limit: int, before: Place | None = None, after: Place | None = None
) -> list[Found]:
    """The newest matches between two places."""
    end = before.time + 1 if before else END_OF_TIME
    files = catalog.files_for(reader, query, after.time if after else 0, end)
    found: list[Found] = []
    at_once = 1
    while files:
        parameters: list[Any] = []
        wanted = [_matching(query, files[:at_once], parameters)]
        wanted += [_beside(side, place) for side, place in (("<", before), (">", after)) if place]
        selection = f'WHERE {" AND ".join(wanted)} ORDER BY "time" DESC, seq DESC LIMIT {limit}'
        reader.check_deadline()
        found += fetch(shelf_for(reader.settings), files[:at_once], selection, parameters)
        found = sorted(found, reverse=True)[:limit]
        after = found[-1][0] if len(found) == limit else after
        files = [file for file in files[at_once:] if not after or file.latest >= after.time]
        at_once = min(4 * at_once, _MOST_OPEN)
    return found


def by_seqs(reader: Reader, seqs: Sequence[int], *, audit_only: bool = False) -> Iterator[Found]:
    for file in catalog.live_files(reader) if seqs else ():
        wanted = [seq for seq in seqs if file.first_seq <= seq <= file.last_seq]
        if wanted and (file.audit or not audit_only):
            reader.check_deadline()
            yield from fetch(shelf_for(reader.settings), [file], f"WHERE {among(wanted)}")


def tally(reader: Reader, query: Node, by: str | None, width: int) -> Iterator[tuple[Any, ...]]:
    """A label, a slot, a count and the amounts, as the hot store gives them."""
    label = f'"{by}"' if by else "NULL"
    sums = "count(*), sum(tokens), sum(cost_usd), count(tokens) - count(cost_usd)"
    for key, slot, count, tokens, cost, unpriced in select(
        reader, query, f'{label}, epoch_ms("time") // {width}, {sums}', "GROUP BY ALL"
    ):
        yield key, slot, count, tokens or 0, 0, int((cost or Decimal()).scaleb(_PICOS)), unpriced


def select(reader: Reader, query: Node, columns: str, ending: str = "") -> Iterator[tuple[Any, ...]]:
    """Those columns of the matches, from a few files at a time."""
    files = catalog.files_for(reader, query)
    for start in range(0, len(files), _MOST_OPEN):
        reader.check_deadline()
        parameters: list[Any] = []
        wanted = _matching(query, some := files[start : start + _MOST_OPEN], parameters)
        with rows_of(shelf_for(reader.settings), some) as rows:
            yield from engine.run(f"SELECT {columns} FROM {rows} WHERE {wanted} {ending}", parameters)


def fetch(
    shelf: Shelf, files: Sequence[ArchiveFile], selection: str, parameters: Sequence[Any] = ()
) -> list[Found]:
    with rows_of(shelf, files) as rows:
        found = engine.run(f"SELECT {_PLACE}, {TO_EVENTS} FROM (FROM {rows} {selection})", parameters)
    return [(Place(row[0], row[1]), json_of(row[3:]), row[2]) for row in found]


@contextmanager
def rows_of(shelf: Shelf, files: Sequence[ArchiveFile]) -> Iterator[str]:
    """The files as one table, for a FROM."""
    with ExitStack() as stack:
        yield f"read_parquet({[engine.path_of(stack.enter_context(shelf.open(file))) for file in files]})"


def among(seqs: Sequence[int]) -> str:
    if len(seqs) == 1:
        return f"seq = {seqs[0]}"
    # One string, because thousands of constants take DuckDB longer to plan than to look for.
    listed = f"SELECT unnest('{list(seqs)}'::BIGINT[])"
    return f"seq BETWEEN {min(seqs)} AND {max(seqs)} AND seq IN ({listed})"


def _matching(query: Node, files: Sequence[ArchiveFile], parameters: list[Any]) -> str:
    restricted = any(file.audit for file in files)
    return condition(query if restricted else assume(query, {IS_RESTRICTED: False}), parameters)


def _beside(side: str, place: Place) -> str:
    time = moment(place.time)
    return f'"time" {side}= {time} AND ("time" {side} {time} OR seq {side} {place.seq})'
