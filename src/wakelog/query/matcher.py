"""Decides in memory whether one event matches. This is the meaning that every store is tested against."""

import operator
from functools import cached_property

from wakelog.model.events import Event
from wakelog.model.times import to_millis
from wakelog.query.facts import Facts, facts
from wakelog.query.numbers import nearest_float
from wakelog.query.tree import And, Compare, Field, Node, Not, OfAgent, Or, Phrase, Since
from wakelog.query.words import fold, spaced_words

_ORDERINGS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


class Candidate:
    """An event that is read once, however many queries are put to it."""

    def __init__(self, event: Event) -> None:
        self.event = event

    def matches(self, query: Node) -> bool:
        match query:
            case And(children):
                return all(map(self.matches, children))
            case Or(children):
                return any(map(self.matches, children))
            case Not(child):
                return not self.matches(child)
            case Field(name, value):
                return (name, value) in self._fields
            case Phrase(words, prefix):
                return f" {' '.join(words)}{'' if prefix else ' '}" in self._words
            case Since(millis):
                return self._millis >= millis
            case OfAgent(agent):
                return self.event.agent == agent
            case Compare(name, "=", number):
                return number in self._numbers(name)
            case Compare(name, ordering, number):
                holds, bound = _ORDERINGS[ordering], nearest_float(number)
                return any(holds(nearest_float(value), bound) for value in self._numbers(name))

    def _numbers(self, wanted: str) -> list[int | float]:
        return [number for name, number in self._facts.numbers if fold(name) == wanted]

    @cached_property
    def _facts(self) -> Facts:
        return facts(self.event)

    @cached_property
    def _fields(self) -> set[tuple[str, str]]:
        fields = {(fold(name), fold(value)) for name, value in self._facts.fields if value is not None}
        if self.event.audit is not None:
            fields.add(("is", "audit"))
        if self.event.archived:
            fields.add(("is", "archived"))
        return fields

    @cached_property
    def _words(self) -> str:
        return f" {' '.join(spaced_words(self._facts.texts).split())} "

    @cached_property
    def _millis(self) -> int:
        return to_millis(self.event.at)


def matches(query: Node, event: Event) -> bool:
    return Candidate(event).matches(query)
