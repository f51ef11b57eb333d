"""Reads the search language into a tree."""

import re
from datetime import UTC, datetime, tzinfo
from functools import cache

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive

from wakelog.model import limits
from wakelog.model.problems import BadInput
from wakelog.query import fields
from wakelog.query.tree import EVERYTHING, Field, Node, Or, Phrase, all_of, any_of, depth, negate
from wakelog.query.words import fold, words

_QUOTED = r'(?:"(?:[^"\\]|\\.)*"|“[^”]*”)'
_VALUE = rf'(?:{_QUOTED}|[^\s()",“]+)'
_NAME = r'(?:(?i:payload)\.(?:"[^"]*"|[^\s:"()])*|[A-Za-z_][\w.]*)'
_END = r'(?![^\s()"“])'

_GRAMMAR = rf"""
    ?start: either
    ?either: both (_OR both)*
    ?both: single (_AND? single)*
    ?single: _NOT single -> negation
           | _OPEN either _CLOSE
           | CLAUSE -> clause
           | TEXT -> text

    _OR.3: /OR{_END}/
    _AND.3: /AND{_END}/
    _NOT.3: /NOT{_END}|-(?=-*[^\s)-])/
    _OPEN: "("
    _CLOSE: ")"
    CLAUSE.2: /{_NAME}:(?!\/\/)(?:{_VALUE}(?:,{_VALUE})*,?)?/s
    TEXT: /{_QUOTED}\*?|[^\s()"“]+/s
    %ignore /\s+/
"""

_CLAUSE = re.compile(rf"({_NAME}):(.*)", re.DOTALL)
_VALUES = re.compile(_VALUE, re.DOTALL)
_ESCAPE = re.compile(r'\\(["\\])')
_ID_FIELDS = ("agent", "task", "run", "id")
# The dash of a pasted "timeout - retrying" only splits words. Alone, it matches nothing.
_PUNCTUATION = Or(())


class QueryError(BadInput):
    """Carries `position` and `length`, in characters, so that a search bar can mark the place."""


def parse(query: str, now: datetime, zone: tzinfo = UTC) -> Node:
    if len(query.encode(errors="replace")) > limits.QUERY_BYTES:
        raise QueryError(f"The query is longer than {limits.QUERY_BYTES} bytes.")
    if not query.strip():
        return EVERYTHING
    try:
        tree = _Builder(now, zone).transform(_parser().parse(query))
    except UnexpectedCharacters as error:
        raise _error("This quote is never closed", error.pos_in_stream or 0) from None
    except UnexpectedToken as error:
        raise _misplaced(query, error.token) from None
    except VisitError as error:
        raise error.orig_exc from None
    return tree


def quote(value: str) -> str:
    """`value` as it must be written after `field:` to stand for itself."""
    if re.fullmatch(r"[\w@][\w.@+-]*", value):
        return value
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic")


class _Builder(Transformer_NonRecursive[Token, Node]):
    def __init__(self, now: datetime, zone: tzinfo) -> None:
        super().__init__(visit_tokens=False)
        self._now, self._zone = now, zone
        self._terms = 0

    def either(self, children: list[Node]) -> Node:
        return _within_depth(any_of(children))

    def both(self, children: list[Node]) -> Node:
        return _within_depth(all_of([child for child in children if child is not _PUNCTUATION] or children))

    def negation(self, children: list[Node]) -> Node:
        return negate(children[0])

    def clause(self, children: list[Token]) -> Node:
        (token,) = children
        name, listed = _CLAUSE.findall(token)[0]
        name = fold(name.replace('"', ""))
        values = _VALUES.findall(listed)
        self._count(len(values))
        try:
            fields.check_name(name)
            if not values:
                raise fields.BadValue(f"{name}: needs a value right after the colon. For several, write a,b")
            return any_of(
                fields.clause(name, _unquote(value), quoted=value[0] in '"“', now=self._now, zone=self._zone)
                for value in values
            )
        except fields.BadValue as error:
            raise _error(str(error), token.start_pos or 0, len(token)) from None

    def text(self, children: list[Token]) -> Node:
        (token,) = children
        self._count(1)
        prefix = token.endswith("*")
        text = _unquote(token.rstrip("*") or token)
        found = words(text)
        if not found and text.isascii():
            return _PUNCTUATION
        ids = [] if prefix else [Field(name, fold(text)) for name in _ID_FIELDS]
        return any_of([Phrase(found, prefix), *ids] if found else ids)

    def _count(self, terms: int) -> None:
        self._terms += terms
        if self._terms > limits.QUERY_TERMS:
            raise QueryError(f"The query has more than {limits.QUERY_TERMS} terms.")


def _within_depth(node: Node) -> Node:
    if depth(node) > limits.QUERY_DEPTH:
        raise QueryError(f"The query nests AND and OR more than {limits.QUERY_DEPTH} deep.")
    return node


def _unquote(value: str) -> str:
    return _ESCAPE.sub(r"\1", value[1:-1]) if value[0] in '"“' else str(value)


def _misplaced(query: str, token: Token) -> QueryError:
    start = token.start_pos or 0
    if token.type != "$END":
        if token == ")" and not _open_brackets(query[:start]):
            return _error("This bracket closes nothing", start)
        return _error(f"A term is missing before {token}", start, len(token))
    if unclosed := _open_brackets(query):
        return _error("This bracket is never closed", unclosed[-1])
    return _error(f"A term is missing after {query[start:].strip()}", start, len(query.rstrip()) - start)


def _open_brackets(query: str) -> list[int]:
    positions: list[int] = []
    for token in _parser().lex(query):
        if token.type == "_OPEN":
            positions.append(token.start_pos or 0)
        elif token.type == "_CLOSE":
            positions.pop()
    return positions


def _error(cause: str, position: int, length: int = 1) -> QueryError:
    return QueryError(f"{cause} (at character {position + 1}).", position=position, length=length)
