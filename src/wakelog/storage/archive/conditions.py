"""A query as a condition on an archive file's rows."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from wakelog.query.periods import END_OF_TIME
from wakelog.query.terms import query_terms
from wakelog.query.tree import (
    IS_ARCHIVED,
    IS_AUDIT,
    And,
    Compare,
    Field,
    Node,
    Not,
    OfAgent,
    Or,
    Phrase,
    Since,
    leaves,
)
from wakelog.storage.archive.layout import FIELD_COLUMNS

_FEW = 4


def condition(query: Node, parameters: list[Any]) -> str:
    """Adds its parameters to the list. It is never NULL, so NOT means what it does in a query."""
    match query:
        case And(children):
            return f"({' AND '.join(condition(child, parameters) for child in children) or 'TRUE'})"
        case Not(Since(millis)):
            return f'"time" < {moment(millis)}'
        case Not(child):
            return f"NOT ({condition(child, parameters)})"
        case Since(millis):
            return f'"time" >= {moment(millis)}'
        case Field() if query in (IS_ARCHIVED, IS_AUDIT):
            return "audit IS NOT NULL" if query == IS_AUDIT else "TRUE"
        case Compare(_, operator) if operator != "=":
            return _holds_any("terms", leaves(query_terms(query)), parameters)
    return _any_of(query.children if isinstance(query, Or) else [query], parameters)


def moment(millis: int) -> str:
    return f"epoch_ms({min(max(millis, 0), END_OF_TIME)}::BIGINT)"


def _any_of(alternatives: Iterable[Node], parameters: list[Any]) -> str:
    """Those that concern one column are decided in one pass over it."""
    values: defaultdict[str, list[str]] = defaultdict(list)
    phrases: defaultdict[str, list[Node]] = defaultdict(list)
    parts = []
    for node in alternatives:
        match node:
            case Phrase():
                phrases["words"].append(node)
            case OfAgent(agent):
                values["agent"].append(agent)
            case Compare(_, "="):
                phrases["terms"].append(query_terms(node))
            case Field(name, value) if node not in (IS_ARCHIVED, IS_AUDIT):
                phrases["terms"].append(query_terms(node))
                for column in FIELD_COLUMNS.get(name, ()):
                    values[column].append(value)
            case _:
                parts.append(condition(node, parameters))
    for column, listed in values.items():
        parameters += listed
        parts.append(f'("{column}" IS NOT NULL AND "{column}" IN (?{", ?" * (len(listed) - 1)}))')
    parts += [_holds_any(column, listed, parameters) for column, listed in phrases.items()]
    return f"({' OR '.join(parts) or 'FALSE'})"


def _holds_any(column: str, phrases: Iterable[Node], parameters: list[Any]) -> str:
    texts = [
        f" {' '.join(one.words)}{'' if one.prefix else ' '}" for one in phrases if isinstance(one, Phrase)
    ]
    if len(texts) <= _FEW:
        parameters += texts
        return f"({' OR '.join([f'contains({column}, ?)'] * len(texts)) or 'FALSE'})"
    # Terms and words hold nothing that has a meaning in a regular expression.
    parameters.append("|".join(texts))
    return f"regexp_matches({column}, ?)"
