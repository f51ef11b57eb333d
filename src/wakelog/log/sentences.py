"""An event as a sentence: "operator-3 denied designer's request for $480"."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from wakelog.access import Caller
from wakelog.log.names import names_of
from wakelog.log.wordings import ANY_WORDING, CATEGORY_WORDINGS, WORDINGS
from wakelog.model import formats, limits
from wakelog.model.events import Event
from wakelog.query.grammar import quote
from wakelog.storage.reader import Reader

LONGEST_VALUE = 120
LARGEST_AMOUNT = 10**15
TRIGGERS = {
    "user_message": "a message",
    "forum_post": "a forum post",
    "scheduled_task": "a scheduled task",
    "manual": "a manual trigger",
    "custom_event": "a custom event",
    "assistant_message": "another agent's message",
    "initial": "its first start",
}


class Piece(NamedTuple):
    """Some words of a sentence. A value has the `term` that filters by it."""

    text: str
    term: str | None = None


def value_of(field: str, value: str, text: str | None = None) -> Piece:
    """A value that filters when it is clicked, unless it could not stand in a query."""
    usable = len(value) <= limits.NAME_LENGTH and value.isprintable()
    return Piece(text or value, f"{field}:{quote(value)}" if usable else None)


def amount(payload: Mapping[str, object] | None, key: str) -> float | None:
    """A payload's number. Payload keys are only conventions, so anything else there counts as missing."""
    value = (payload or {}).get(key)
    if isinstance(value, str) and re.fullmatch(r"[0-9]{1,15}(\.[0-9]+)?", value):
        return float(value)
    if (
        isinstance(value, int | float | Decimal)
        and not isinstance(value, bool)
        and 0 <= value < LARGEST_AMOUNT
    ):
        return float(value)
    return None


def text_in(payload: Mapping[str, object] | None, key: str) -> str | None:
    value = (payload or {}).get(key)
    return value if isinstance(value, str) and value else None


def names_in(reader: Reader, caller: Caller, events: Sequence[Event]) -> dict[tuple[str, str], str]:
    """The names that these events' sentences need."""
    named = [id for event in events for id in (event.agent, event.actor.id)]
    named += [text_in(event.payload, key) for event in events for key in ("to", "member")]
    return names_of(reader, caller, named)


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_VALUE else text[: LONGEST_VALUE - 1] + "…"


@dataclass(frozen=True)
class Told:
    """An event in words. `names` gives agents' and members' names by (actor kind, id)."""

    event: Event
    names: Mapping[tuple[str, str], str]

    @property
    def aside(self) -> str:
        """The words that best explain it: its error, note or reason."""
        return _shortened(
            self._text("error") or self.event.note or self._text("reason") or self._text("brief") or ""
        )

    @property
    def sentence(self) -> list[Piece]:
        event = self.event
        if event.erased:
            return [Piece("The content of this "), self._type(), Piece(" event was erased")]
        wording = WORDINGS.get(f"{event.type}:{event.status}") or WORDINGS.get(event.type)
        sentence: list[Piece] = []
        for part in re.split(r"[\[\]]", wording or CATEGORY_WORDINGS.get(event.category, ANY_WORDING)):
            words = re.split(r"[{}]", part)
            pieces = [self._value(word) if index % 2 else [Piece(word)] for index, word in enumerate(words)]
            if all(pieces):
                sentence += (piece for group in pieces for piece in group if piece.text)
        return sentence

    def name(self, kind: str, id: str) -> str:
        return self.names.get((kind, id), id)

    def _text(self, key: str) -> str | None:
        return text_in(self.event.payload, key)

    def _type(self) -> Piece:
        return value_of("type", self.event.type)

    def _agent(self, id: str | None) -> list[Piece]:
        return self._field("agent", id, self.name("agent", id)) if id else []

    def _field(self, field: str, value: str | None, text: str | None = None) -> list[Piece]:
        return [value_of(field, value, _shortened(text or value))] if value else []

    def _value(self, name: str) -> list[Piece]:
        event, actor = self.event, self.event.actor
        acts_alone = actor.kind == "agent" and event.agent in (actor.id, None)
        match name.split("."):
            case ["actor"]:
                field = "agent" if acts_alone and event.agent else "actor"
                return self._field(field, actor.id, self.name(actor.kind, actor.id))
            case ["other"]:
                return [] if acts_alone or not event.agent else self._value("actor")
            case ["agent"]:
                return self._agent(event.agent) or self._value("actor")
            case ["whose"]:
                return [*self._agent(event.agent), Piece("’s" if event.agent else "a")]
            case ["helper"]:
                return [] if acts_alone else self._agent(event.agent)
            case ["to"]:
                # A framework's sub-agent is a run of the same agent, and not one that could be searched for.
                to = self._text("to")
                return [Piece(_shortened(to))] if to and self._text("child_run") else self._agent(to)
            case ["assignee"]:
                return self._value("to") or self._value("helper")
            case ["member"]:
                member = self._text("member")
                return [Piece(_shortened(self.name("human", member)))] if member else []
            case ["object"]:
                return self._value("member") or self._value("payload.name") or self._value("payload.model")
            case ["spender"]:
                return self._agent(event.agent) or self._value("team") or [Piece("the company")]
            case ["title"]:
                return self._field("task", event.task or event.task_title, event.task_title)
            case ["task"]:
                return self._value("title") or [Piece("a task")]
            case ["team"]:
                return self._field("team", event.team)
            case ["workflow"]:
                named = event.subject.id if event.subject.kind == "workflow" else None
                return (
                    self._value("payload.name")
                    or self._value("payload.workflow")
                    or self._field("subject", named)
                )
            case ["trigger"]:
                return self._field("trigger", event.trigger, TRIGGERS.get(event.trigger or ""))
            case ["status"]:
                return [Piece(_shortened(event.status))]
            case ["type"]:
                return [self._type()]
            case ["verb"]:
                return [Piece(event.verb.replace("_", " "))]
            case ["deed"]:
                # `key_created` reads as "created key".
                *things, done = event.verb.split("_")
                return [Piece(" ".join([done, *things]))]
            case ["duration"]:
                millis = amount(event.payload, "duration_ms")
                return [] if millis is None else [Piece(formats.duration(millis))]
            case ["tokens"]:
                return [Piece(formats.plural(event.usage.tokens, "token") if event.usage else "a model")]
            case ["model"]:
                return self._field("model", event.usage.model if event.usage else None)
            case ["usd", key]:
                dollars = amount(event.payload, f"{key}_usd")
                return [] if dollars is None else [Piece(formats.money(dollars).removesuffix(".00"))]
            case ["count", key]:
                count = amount(event.payload, key)
                return [] if count is None else [Piece(formats.number(count))]
            case _:
                return self._field(name, self._text(name.removeprefix("payload.")))
