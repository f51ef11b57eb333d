"""Adds up the events that match a query. Hot ones come from rollups where they can, else from the index."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from wakelog.log import rollups
from wakelog.log.rollups import HOUR, IS_RESTRICTED_SQL
from wakelog.log.rows import last_seq
from wakelog.query.periods import END_OF_TIME, periods
from wakelog.query.tree import (
    EVERYTHING,
    IS_ARCHIVED,
    IS_RESTRICTED,
    IS_USAGE,
    NOTHING,
    Field,
    Node,
    OfAgent,
    Since,
    all_of,
    assume,
    leaves,
    negate,
)
from wakelog.query.words import fold
from wakelog.storage import index
from wakelog.storage.archive import reading as archive
from wakelog.storage.reader import Reader
from wakelog.storage.schema.log import AMOUNTS
from wakelog.storage.segments import SEQ_BITS, SEQ_MASK

DAY = 24 * HOUR

Sum = tuple[Any, ...]
"""A label, a slot, a count, then the `AMOUNTS`. Several may share a label and a slot."""

# `team:` and `actor:` also match values that are not the event's label, so rollups cannot filter by them.
_FILTERABLE = ("type", "category", "status", "agent", "trigger", "model")
_AMOUNT_SUMS = ", ".join(f"CAST(sum({name}) AS bigint)" for name in AMOUNTS)


def tally(reader: Reader, query: Node, by: str | None, width: int, *, amounts: bool = True) -> Iterator[Sum]:
    """A slot is a time in milliseconds divided by `width`. Without `amounts` they may be left at zero."""
    yield from archive.tally(reader, query, by, width)
    for start, end, rest in periods(assume(query, {IS_ARCHIVED: False})):
        low, high = -(-start // HOUR) * HOUR, end // HOUR * HOUR
        dimension = (
            _rollup_for(rest, by) if low < high and (width % HOUR == 0 or width == END_OF_TIME) else None
        )
        if dimension:
            yield from _from_rollups(reader, rest, dimension, by, width, low, high)
        for first, past in ((start, low), (high, end)) if dimension else ((start, end),):
            if first < past:
                within = all_of([rest, Since(first), negate(Since(past))])
                yield from _from_index(reader, within, by, width, amounts)


def _rollup_for(query: Node, by: str | None) -> str | None:
    names = {_dimension_of(leaf) for leaf in leaves(query) if leaf != IS_RESTRICTED}
    if not names <= set(_FILTERABLE):
        return None
    names = names | {by} if by else names or {"category"}
    if names == {"type", "category"}:
        return "type"
    return names.pop() if len(names) == 1 and names <= set(rollups.DIMENSIONS) else None


def _dimension_of(leaf: Node) -> str:
    return leaf.name if isinstance(leaf, Field) else "agent" if isinstance(leaf, OfAgent) else ""


def _from_rollups(
    reader: Reader, query: Node, dimension: str, by: str | None, width: int, low: int, high: int
) -> Iterator[Sum]:
    admits = _label_filter(query)
    for label, slot, restricted, *sums in _rolled_up(reader, query, dimension, width, low, high):
        if query == EVERYTHING or admits(label or None, bool(restricted)):
            yield _label(label, by), slot, *sums


def _likely_labels(reader: Reader, query: Node, dimension: str) -> tuple[str, list[str]]:
    """A condition that spares Python the rows of labels that the query cannot admit, and its parameters."""
    named = [leaf for leaf in leaves(query) if leaf != IS_RESTRICTED]
    if {_dimension_of(leaf) for leaf in named} != {dimension} or assume(
        query, dict.fromkeys(named, False)
    ) != NOTHING:
        return "", []
    folded = [
        leaf.value if isinstance(leaf, Field) else fold(leaf.id)
        for leaf in named
        if isinstance(leaf, Field | OfAgent)
    ]
    plain = [label for label in folded if label.isascii() and "\0" not in label]
    # SQL folds only ASCII as we do.
    size = "octet_length(label)" if reader.postgres else "length(CAST(label AS BLOB))"
    return f" AND (lower(label) IN (''{', ?' * len(plain)}) OR length(label) < {size})", plain


def _rolled_up(reader: Reader, query: Node, dimension: str, width: int, low: int, high: int) -> Iterable[Sum]:
    where = "FROM rollups WHERE company = ? AND dimension = ? AND hours = ? AND slot >= ? AND slot < ?"
    likely, labels = _likely_labels(reader, query, dimension)
    where += likely
    grains = [hours * HOUR for hours in rollups.GRAINS if width % (hours * HOUR) == 0 or width == END_OF_TIME]
    for grain, first, past in _stretches(grains, low, high):
        statement = f"SELECT label, slot, restricted, count, {', '.join(AMOUNTS)} {where}"
        if grain != width:
            sums = f"CAST(sum(count) AS bigint), {_AMOUNT_SUMS}"
            statement = f"SELECT label, slot * {grain} / {width}, restricted, {sums} {where} GROUP BY 1, 2, 3"
        if first < past:
            number = rollups.DIMENSIONS.index(dimension)
            yield from reader.sql(
                statement, (reader.company, number, grain // HOUR, first // grain, past // grain, *labels)
            )
    rest = reader.sql(
        f"SELECT {_column(dimension)}, time / {width}, {IS_RESTRICTED_SQL}, count(*), {_AMOUNT_SUMS}"
        " FROM events WHERE company = ? AND seq > ? AND time >= ? AND time < ? GROUP BY 1, 2, 3",
        (reader.company, rollups.covered(last_seq(reader)), low, high),
    )
    yield from ((_label(label, dimension), *others) for label, *others in rest)


def _stretches(grains: list[int], low: int, high: int) -> list[tuple[int, int, int]]:
    """The range in as few whole slots as may be: a grain, a start and an end for each part."""
    *finer, grain = grains
    if not finer:
        return [(grain, low, high)]
    first, past = -(-low // grain) * grain, high // grain * grain
    if first >= past:
        return _stretches(finer, low, high)
    return [*_stretches(finer, low, first), (grain, first, past), *_stretches(finer, past, high)]


def _label_filter(query: Node) -> Callable[[str | None, bool], bool]:
    @cache
    def admits(label: str | None, restricted: bool) -> bool:
        def holds(leaf: Node) -> bool:
            if isinstance(leaf, Field):
                own = _label(label, leaf.name)
                return restricted if leaf == IS_RESTRICTED else own is not None and fold(own) == leaf.value
            return leaf == OfAgent(label or "")

        return assume(query, {leaf: holds(leaf) for leaf in leaves(query)}) == EVERYTHING

    return admits


def _from_index(reader: Reader, query: Node, by: str | None, width: int, amounts: bool) -> Iterator[Sum]:
    if by is not None:
        yield from (
            (_label(label, by), *others) for label, *others in _joined(reader, query, _column(by), width)
        )
        return
    # Counts come from the index alone, and only the few events with usage are fetched.
    for piece in index.slices(reader, query):
        matching, parameters = piece.matching(reader)
        time = f"(position >> {SEQ_BITS}) + {piece.segment.start}"
        statement = f"SELECT ({time}) / {width}, count(*) FROM ({matching}) AS m GROUP BY 1"
        yield from ((None, slot, count, 0, 0, 0, 0) for slot, count in reader.sql(statement, parameters))
    for _, slot, _, *sums in _joined(reader, all_of([query, IS_USAGE]), "1", width) if amounts else ():
        yield None, slot, 0, *sums


def _joined(reader: Reader, query: Node, label: str, width: int) -> Iterator[Sum]:
    for piece in index.slices(reader, query):
        matching, parameters = piece.matching(reader)
        yield from reader.sql(
            f"SELECT {label}, time / {width}, count(*), {_AMOUNT_SUMS}"
            f" FROM ({matching}) AS m CROSS JOIN events"
            f" WHERE company = ? AND seq = (m.position & {SEQ_MASK}) + ? GROUP BY 1, 2",
            [*parameters, reader.company, piece.segment.first_seq],
        )


def _column(dimension: str) -> str:
    return '"type"' if dimension == "category" else f'"{dimension}"'


def _label(value: str | None, dimension: str | None) -> str | None:
    if not value or dimension is None:
        return None
    return value.partition(".")[0] if dimension == "category" else value
