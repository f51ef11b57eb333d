"""A segment on SQLite: a contentless FTS5 table whose rowid is the position."""

from typing import Any

from wakelog.query.terms import EVERY_EVENT, MARKS
from wakelog.query.tree import EVERYTHING, And, Node, Not, Or, Phrase, depth, negate
from wakelog.query.words import BREAK
from wakelog.storage.reader import Reader
from wakelog.storage.segments import POSITIONS
from wakelog.storage.transaction import Transaction

_MOST_SCRUBS = 900
_FEW_EVENTS = 1_000
_PAGES_A_STEP = 1_000
_TUNING = {"automerge": 16, "crisismerge": 32, "hashsize": 8_000_000}


def create(tx: Transaction, table: str) -> None:
    tokenizer = f"\"ascii tokenchars '{MARKS}'\""
    tx.sql(f"CREATE VIRTUAL TABLE {table} USING fts5(terms, content='', columnsize=0, tokenize={tokenizer})")
    tx.sql_many(f"INSERT INTO {table} ({table}, rank) VALUES (?, ?)", _TUNING.items())


def add(tx: Transaction, table: str, rows: list[tuple[int, str]]) -> None:
    # FTS5 writes out a new piece of index whenever a rowid is lower than the one before.
    tx.load(table, ("rowid", "terms"), sorted(rows))


def remove(tx: Transaction, table: str, rows: list[tuple[int, str]]) -> None:
    tx.sql_many(f"INSERT INTO {table} ({table}, rowid, terms) VALUES ('delete', ?, ?)", sorted(rows))


def scrub(tx: Transaction, table: str, begun: bool) -> bool:
    """FTS5 keeps a removed event's words until all the pieces of its index are merged at a new top level."""
    if not begun:
        # It takes pieces that are all on one level to be merged already, so put some on two.
        tx.sql(f"INSERT INTO {table} ({table}, rank) VALUES ('usermerge', 2)")
        _add_a_piece(tx, table)
        _merge(tx, table, _PAGES_A_STEP)
        _add_a_piece(tx, table)
    return _merge(tx, table, _PAGES_A_STEP if begun else -_PAGES_A_STEP) < _PAGES_A_STEP


def tidy(tx: Transaction, table: str) -> bool:
    """One short step of merging. True if there was nothing to merge."""
    return _merge(tx, table, _PAGES_A_STEP // 4) <= 2


def start_again(tx: Transaction, table: str, scrubs: int) -> list[int] | None:
    """Empties an index that merging does not serve, and gives the positions that it held.

    A tiny one cannot be spread over two levels. And each scrub adds two levels, of which SQLite 3.40 can
    read no more than 2,000.
    """
    statement, parameters = matching(table, EVERYTHING, 0, POSITIONS)
    if scrubs < _MOST_SCRUBS and tx.sql(f"{statement} LIMIT 1 OFFSET {_FEW_EVENTS}", parameters):
        return None
    positions = [position for (position,) in tx.sql(statement, parameters)]
    tx.sql(f"INSERT INTO {table} ({table}) VALUES ('delete-all')")
    return positions


def matching(table: str, terms: Node, low: int, high: int) -> tuple[str, list[Any]]:
    # The bounds must be on FTS5's own rowid, or it reads every match.
    statement = f"SELECT rowid AS position FROM {table} WHERE {table} MATCH ? AND rowid >= ? AND rowid < ?"
    return statement, [_expression(terms), low, high]


def newest(reader: Reader, table: str, terms: Node, low: int, high: int, limit: int) -> list[int]:
    statement, parameters = matching(table, terms, low, high)
    return [
        position for (position,) in reader.sql(f"{statement} ORDER BY rowid DESC LIMIT {limit}", parameters)
    ]


def _add_a_piece(tx: Transaction, table: str) -> None:
    for change in (add, remove):
        change(tx, table, [(-1, BREAK)])


def _merge(tx: Transaction, table: str, pages: int) -> int:
    """How many pages it wrote, or more. A negative number starts a merge of everything."""
    ((before,),) = tx.sql("SELECT total_changes()")
    tx.sql(f"INSERT INTO {table} ({table}, rank) VALUES ('merge', ?)", [pages])
    return int(tx.sql("SELECT total_changes()")[0][0] - before)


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
