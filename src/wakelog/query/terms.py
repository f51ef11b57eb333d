"""Turns events and queries into index terms. Every store searches these and nothing else.

A term is a word, `BREAK`, or a hash behind a mark that no word can hold. This is part of the stored format.
"""

from functools import lru_cache

from xxhash import xxh3_64_hexdigest

from wakelog.model.events import Event
from wakelog.query import numbers
from wakelog.query.facts import Facts, facts
from wakelog.query.tree import Compare, Field, Node, OfAgent, Phrase, all_of, any_of, negate, rewrite
from wakelog.query.words import BREAK, fold, spaced_words

MARKS = "_@#" + BREAK
EVERY_EVENT = Phrase((BREAK,))

_CASED_AGENT = "@"
_LONGEST_CACHED = 80


def _field_term(name: str, value: str) -> str:
    # Permissions rest on agents' terms, so no value of another field may be made to collide with one.
    mark = "@" if name == "agent" else "_"
    return mark + xxh3_64_hexdigest(f"{fold(name)}\0{fold(value)}".encode())


_cached_field_term = lru_cache(maxsize=8192)(_field_term)


def _number_stem(name: str) -> str:
    return "#" + xxh3_64_hexdigest(fold(name).encode())


def _exact_agent_term(agent: str) -> str:
    return _CASED_AGENT * 2 + xxh3_64_hexdigest(agent.encode())


def event_terms(event: Event) -> str:
    """The event's terms, with spaces between them and its words in their order."""
    found = facts(event)
    return " ".join([*value_terms(found, event.agent), BREAK, spaced_words(found.texts)])


def value_terms(found: Facts, agent: str | None = None) -> list[str]:
    """The terms that stand for whole values and numbers."""
    terms = [
        _cached_field_term(name, value)
        if len(name) + len(value) < _LONGEST_CACHED
        else _field_term(name, value)
        for name, value in found.fields
        if value is not None
    ]
    for name, number in found.numbers:
        terms.append(_number_stem(name) + numbers.spell(number))
    if agent is not None and agent != fold(agent):
        terms += _CASED_AGENT, _exact_agent_term(agent)
    return terms


def query_terms(query: Node) -> Node:
    """The same query with only phrases of terms for leaves. It must hold no `Since`."""
    return rewrite(query, _leaf_terms)


def _leaf_terms(leaf: Node) -> Node:
    match leaf:
        case Field(name, value):
            return Phrase((_field_term(name, value),))
        case Compare(name, "=", number):
            return Phrase((_number_stem(name) + numbers.spell(number),))
        case Compare(name, operator, number):
            stem = _number_stem(name)
            return any_of(Phrase((stem + start,), True) for start in numbers.range_prefixes(operator, number))
        case OfAgent(agent) if agent != fold(agent):
            return Phrase((_exact_agent_term(agent),))
        case OfAgent(agent):
            return all_of([Phrase((_field_term("agent", agent),)), negate(Phrase((_CASED_AGENT,)))])
    return leaf
