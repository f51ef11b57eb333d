"""A segment on PostgreSQL: a table of positions and terms.

A GIN index over the set of terms finds candidates. A tsvector drops positions in long texts, so phrases
are decided on `line`, the terms in their order.
"""

from typing import Any

from wakelog.query.terms import EVERY_EVENT
from wakelog.query.tree import EVERYTHING, And, Node, Not, Or, Phrase, all_of, any_of, leaves, negate
from wakelog.storage.reader import Reader
from wakelog.storage.transaction import Transaction

# A lexeme may have 2 KiB and a tsvector 1 MiB. An event past the second is always a candidate.
_LONGEST_TERM = 500
_MOST_BYTES = 700_000
_OVERFLOW = "_"
_RECENT_ROWS = 1_000


def create(tx: Transaction, table: str) -> None:
    tx.sql(f'CREATE TABLE {table} (position bigint PRIMARY KEY, terms tsvector, line text COLLATE "C")')
    tx.sql(f"CREATE INDEX ON {table} USING gin (terms) WITH (gin_pending_list_limit = 1024)")


def add(tx: Transaction, table: str, rows: list[tuple[int, str]]) -> None:
    tx.load(table, ("position", "terms", "line"), (_row(*row) for row in rows))


def remove(tx: Transaction, table: str, rows: list[tuple[int, str]]) -> None:
    tx.sql(f"DELETE FROM {table} WHERE position = ANY(?)", [[position for position, _ in rows]])


def scrub(tx: Transaction, table: str, begun: bool) -> bool:
    """Dead rows are left to autovacuum."""
    return True


def start_again(tx: Transaction, table: str, scrubs: int) -> list[int] | None:
    return None


def matching(table: str, terms: Node, low: int, high: int) -> tuple[str, list[Any]]:
    condition, parameters = _condition(terms)
    statement = f"SELECT position FROM {table} WHERE position >= ? AND position < ? AND {condition}"
    return statement, [low, high, *parameters]


def newest(reader: Reader, table: str, terms: Node, low: int, high: int, limit: int) -> list[int]:
    """Try the newest rows first, then the GIN index. The planner cannot tell which will be quick."""
    condition, parameters = _condition(terms)
    in_range = f"FROM {table} WHERE position >= ? AND position < ?"
    tried = max(_RECENT_ROWS, 4 * limit)
    rows = reader.sql(
        f"SELECT position FROM (SELECT * {in_range} ORDER BY position DESC LIMIT {tried}) AS recent"
        f" WHERE {condition} ORDER BY position DESC LIMIT {limit}",
        [low, high, *parameters],
    )
    if len(rows) < limit:
        # The sum hides the order, so that the planner does not walk the whole table in it.
        statement = f"SELECT position {in_range} AND {condition} ORDER BY position + 0 DESC LIMIT {limit}"
        rows = reader.sql(statement, [low, high, *parameters])
    return [position for (position,) in rows]


def _row(position: int, terms: str) -> tuple[int, str, str]:
    listed = terms.split()
    line = f" {' '.join(listed)} "
    if len(line) <= _LONGEST_TERM:
        return position, line, line
    distinct = " ".join({term[:_LONGEST_TERM] for term in listed})
    fits = len(distinct.encode()) <= _MOST_BYTES
    return position, distinct if fits else _OVERFLOW, line


def _condition(terms: Node) -> tuple[str, list[Any]]:
    if terms == EVERYTHING:
        return "TRUE", []
    parameters: list[Any] = [f"{_tsquery(_candidates(terms, True))} | '{_OVERFLOW}'"]
    exact = _on_line(terms, parameters)
    if all(map(_is_exact, leaves(terms))):
        exact = f"(NOT terms @@ '{_OVERFLOW}'::tsquery OR {exact})"
    return f"terms @@ ?::tsquery AND {exact}", parameters


def _is_exact(leaf: Node) -> bool:
    return isinstance(leaf, Phrase) and len(leaf.words) == 1 and len(leaf.words[0]) < _LONGEST_TERM


def _candidates(node: Node, widen: bool) -> Node:
    """The tree in single terms. With `widen` it may match more than `node`; without, less."""
    match node:
        case And(children):
            return all_of(_candidates(child, widen) for child in children)
        case Or(children):
            return any_of(_candidates(child, widen) for child in children)
        case Not(child):
            return negate(_candidates(child, not widen))
        case Phrase(words, prefix) if not _is_exact(node):
            if not widen:
                return any_of([])
            last = len(words) - 1
            return all_of(
                Phrase((word[:_LONGEST_TERM],), prefix and n == last) for n, word in enumerate(words)
            )
    return node


def _tsquery(node: Node) -> str:
    match node:
        case And(()):
            return _tsquery(EVERY_EVENT)
        case And(children):
            return f"({' & '.join(map(_tsquery, children))})"
        case Or(children):
            return f"({' | '.join(map(_tsquery, children))})"
        case Not(child):
            return f"!{_tsquery(child)}"
        case Phrase((term,), prefix):
            return f"'{term}'{':*' if prefix else ''}"
    raise TypeError(f"{node!r} was not turned into terms")


def _on_line(node: Node, parameters: list[Any]) -> str:
    match node:
        case And(children):
            return f"({' AND '.join(_on_line(child, parameters) for child in children)})"
        case Or(children):
            return f"({' OR '.join(_on_line(child, parameters) for child in children)})"
        case Not(child):
            return f"NOT {_on_line(child, parameters)}"
        case Phrase(words, prefix):
            parameters.append(f" {' '.join(words)}{'' if prefix else ' '}")
            return "strpos(line, ?) > 0"
    raise TypeError(f"{node!r} was not turned into terms")
