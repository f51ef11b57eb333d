"""A query as a condition on an archive file's rows."""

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


def condition(query: Node, parameters: list[Any]) -> str:
    """Adds its parameters to the list. It is never NULL, so NOT means what it does in a query."""
    match query:
        case And(children):
            return f"({' AND '.join(condition(child, parameters) for child in children) or 'TRUE'})"
        case Or(children):
            return f"({' OR '.join(condition(child, parameters) for child in children) or 'FALSE'})"
        case Not(Since(millis)):
            return f'"time" < {moment(millis)}'
        case Not(child):
            return f"NOT ({condition(child, parameters)})"
        case Since(millis):
            return f'"time" >= {moment(millis)}'
        case Phrase():
            return _holds("words", query, parameters)
        case OfAgent(agent):
            return _equals("agent", agent, parameters)
        case Compare(_, operator) if operator != "=":
            return _in_range(query, parameters)
        case Field() if query in (IS_ARCHIVED, IS_AUDIT):
            return "audit IS NOT NULL" if query == IS_AUDIT else "TRUE"
    in_columns = (
        [_equals(column, query.value, parameters) for column in FIELD_COLUMNS.get(query.name, ())]
        if isinstance(query, Field)
        else []
    )
    return f"({' OR '.join([*in_columns, _holds('terms', query_terms(query), parameters)])})"


def moment(millis: int) -> str:
    return f"epoch_ms({min(max(millis, 0), END_OF_TIME)}::BIGINT)"


def _equals(column: str, value: str, parameters: list[Any]) -> str:
    parameters.append(value)
    return f'"{column}" IS NOT DISTINCT FROM ?'


def _holds(column: str, phrase: Node, parameters: list[Any]) -> str:
    assert isinstance(phrase, Phrase)
    parameters.append(f" {' '.join(phrase.words)}{'' if phrase.prefix else ' '}")
    return f"contains({column}, ?)"


def _in_range(comparison: Compare, parameters: list[Any]) -> str:
    """A range is up to 240 prefixes of terms, which one expression finds in one pass."""
    starts = [leaf.words[0] for leaf in leaves(query_terms(comparison)) if isinstance(leaf, Phrase)]
    parameters.append("|".join(starts))
    return "regexp_matches(terms, ?)"
