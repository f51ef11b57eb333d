"""A segment on SQLite: a contentless FTS5 table whose rowid is the position."""

from typing import Any

from wakelog.query.terms import EVERY_EVENT, MARKS
from wakelog.query.tree import And, Node, Not, Or, Phrase, depth, negate
from wakelog.query.words import BREAK
from wakelog.storage.reader import Reader
from wakelog.storage.transaction import Transaction

MOST_SCRUBS = 900
"""Each adds two levels to the index, and SQLite 3.40 calls one of more than 2,000 corrupt."""

_PAGES_A_STEP = 1_000


def create(tx: Transaction, table: str) -> None:
    tokenizer = f"\"ascii tokenchars '{MARKS}'\""
    tx.sql(f"CREATE VIRTUAL TABLE {table} USING fts5(terms, content='', columnsize=0, tokenize={tokenizer})")
    tx.sql(f"INSERT INTO {table} ({table}, rank) VALUES ('automerge', 16), ('crisismerge', 32)")


def add(tx: Transaction, table: str, rows: list[tuple[int, str]]) -> None:
    # FTS5 writes out a new piece of index whenever a rowid is lower than the one before.
    tx.load(table, ("rowid", "terms"), sorted(rows))


def remove(tx: Transaction, table: str, rows: list[tuple[int, str]]) -> None:
    tx.sql_many(f"INSERT INTO {table} ({table}, rowid, terms) VALUES ('delete', ?, ?)", sorted(rows))


def scrub(tx: Transaction, table: str, begun: bool) -> bool:
    """FTS5 keeps a removed event's words until all the pieces of its index are merged into one."""
    command = f"INSERT INTO {table} ({table}, rank) VALUES (?, ?)"
    if not begun:
        # It declines to merge an index that is in one piece already, so make a second.
        for change in (add, remove):
            change(tx, table, [(-1, BREAK)])
        tx.sql(command, ("usermerge", 2))
    ((before,),) = tx.sql("SELECT total_changes()")
    tx.sql(command, ("merge", _PAGES_A_STEP if begun else -_PAGES_A_STEP))
    ((after,),) = tx.sql("SELECT total_changes()")
    return bool(after - before < _PAGES_A_STEP)


def empty(tx: Transaction, table: str) -> None:
    tx.sql(f"INSERT INTO {table} ({table}) VALUES ('delete-all')")


def matching(table: str, terms: Node, low: int, high: int) -> tuple[str, list[Any]]:
    # The bounds must be on FTS5's own rowid, or it reads every match.
    statement = f"SELECT rowid AS position FROM {table} WHERE {table} MATCH ? AND rowid >= ? AND rowid < ?"
    return statement, [_expression(terms), low, high]


def newest(reader: Reader, table: str, terms: Node, low: int, high: int, limit: int) -> list[int]:
    statement, parameters = matching(table, terms, low, high)
    return [
        position for (position,) in reader.sql(f"{statement} ORDER BY rowid DESC LIMIT {limit}", parameters)
    ]


def _expression(node: Node) -> str:
    text, negated = _signed(node)
    return f"{_signed(EVERY_EVENT)[0]} NOT {text}" if negated else text


def _signed(node: Node) -> tuple[str, bool]:
    """FTS5 has only `a NOT b`, so negation is carried outwards: the text, and whether it is negated."""
    match node:
        case Phrase(words, prefix):
            return f'"{" ".join(words)}"{"*" if prefix else ""}', False
        case Not(child):
            text, negated = _signed(child)
            return text, not negated
        case And(()):
            return _signed(EVERY_EVENT)
        case Or(children):
            text, negated = _signed(And(tuple(map(negate, children))))
            return text, not negated
        case And(children):
            # Deepest first, which keeps FTS5's parser within its small stack.
            parts = [_signed(child) for child in sorted(children, key=depth, reverse=True)]
            wanted = " AND ".join(text for text, negated in parts if not negated)
            unwanted = " OR ".join(text for text, negated in parts if negated)
            if wanted and unwanted:
                return f"(({wanted}) NOT ({unwanted}))", False
            return f"({wanted or unwanted})", not wanted
    raise TypeError(f"{node!r} was not turned into terms")
