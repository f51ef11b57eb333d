"""The right answers, from a plain pass over the generated file. Nothing here comes from Wakelog's code."""

import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

import msgspec

from bench.fleet import Event
from bench.results import say
from bench.workload import Workload

PAGE = 50
WORD = re.compile(r"[^\W_]+")


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()


def leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from leaves(inner)
    elif value is not None:
        yield str(value)


def fields_of(event: Event) -> dict[str, str]:
    """The fields that hold one value, by their names in a query."""
    category, _, verb = event["type"].partition(".")
    return {
        "type": event["type"],
        "category": category,
        "status": event.get("status", verb),
        "actor": event["actor"]["kind"],
        "agent": event["agent"],
        "task": event.get("task_title", ""),
        "run": event.get("run", ""),
    }


def texts_of(event: Event) -> list[str]:
    """The values that free text looks in."""
    return list(leaves([event["type"], event.get("note"), event.get("task_title"), event.get("payload")]))


class Row:
    def __init__(self, line: str) -> None:
        self.event: Event = msgspec.json.decode(line)
        self.fields = fields_of(self.event)
        self.payload: Event = self.event.get("payload", {})
        self.usage: Event = self.event.get("usage", {})
        self.teams = {self.event["team"], self.payload.get("to_team")}
        self._folded = fold(line)

    @cached_property
    def _values(self) -> list[str]:
        return [f" {' '.join(WORD.findall(fold(text)))} " for text in texts_of(self.event)]

    def says(self, phrase: str) -> bool:
        """Whether one value has these whole words, side by side."""
        return phrase.partition(" ")[0] in self._folded and any(f" {phrase} " in one for one in self._values)

    def has_prefix(self, prefix: str) -> bool:
        return prefix in self._folded and any(f" {prefix}" in one for one in self._values)


@dataclass(frozen=True)
class Question:
    """A query, and what it means. `within` is its `since:`, which `matches` leaves out."""

    q: str
    matches: Callable[[Row], object]
    within: timedelta | None = None


class Answers:
    """The newest page for each question."""

    def __init__(self, workload: Workload, questions: Sequence[Question]) -> None:
        say(f"   scanning the file for {len(questions)} queries ...")
        distinct = {question.q: question for question in questions}
        self._newest: dict[str, deque[Event]] = {q: deque(maxlen=PAGE) for q in distinct}
        tests = [(question.matches, self._newest[q]) for q, question in distinct.items()]
        for row in map(Row, workload.lines()):
            for matches, newest in tests:
                if matches(row):
                    newest.append(row.event)

    def ids(self, question: Question) -> list[str]:
        """Newest first, as of this moment."""
        events = list(reversed(self._newest[question.q]))
        if question.within:
            since = datetime.now(UTC) - question.within
            events = [event for event in events if datetime.fromisoformat(event["time"]) >= since]
        return [event["id"] for event in events]
