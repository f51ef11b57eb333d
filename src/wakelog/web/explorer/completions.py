"""What the search bar offers. Values come only from events that the viewer's own list could show."""

import re
from collections import Counter
from typing import NamedTuple, cast

from msgspec import Struct

from wakelog.access import Caller
from wakelog.log import rollups, search
from wakelog.log.scope import visible_to
from wakelog.log.stats import totals
from wakelog.model import limits
from wakelog.model.events import Event
from wakelog.model.stats import Dimension
from wakelog.query.facts import facts
from wakelog.query.fields import FIELDS, FLAGS, PAYLOAD
from wakelog.query.grammar import quote
from wakelog.query.tree import EVERYTHING, IS_ARCHIVED, IS_USAGE, Node, Phrase, all_of, negate
from wakelog.query.words import fold, words
from wakelog.storage.reader import Reader
from wakelog.web.explorer.filters import RANGES
from wakelog.web.explorer.queries import TOKEN
from wakelog.web.explorer.rows import roster
from wakelog.web.visit import Visit

MOST_VALUES = 12
SAMPLE = 200
FIXED = {
    "since": RANGES | {"yesterday": "From the start of yesterday"},
    "until": {"yesterday": "To the end of yesterday", "1h": "An hour ago", "7d": "A week ago"},
    "is": dict.fromkeys(FLAGS, ""),
    "cost": {">0.1": "", ">1": "", ">10": ""},
    "tokens": {">10000": "", ">100000": ""},
}
ACTOR_KINDS = {"human": "Any person", "agent": "Any agent", "system": "Any service"}

_CLAUSE = re.compile(r'([\w.]+):(?:(?:"(?:\\.|[^"\\])*"|[^,"]*),)*(.*)', re.DOTALL)


class Completion(Struct):
    label: str
    hint: str
    text: str
    """What takes the place of everything before the cursor."""


class _Typing(NamedTuple):
    head: str
    field: str | None
    begun: str


async def completions(request: Visit, before: str) -> list[Completion]:
    request.caller.require_member("log")
    head, field, begun = _typing(before)
    if field is None:
        hints = FIELDS | {PAYLOAD: "A value in the payload"}
        if begun.startswith(PAYLOAD):
            hints = dict.fromkeys(_paths(await _sample(request, EVERYTHING)), "")
        labels = {name if name == PAYLOAD else f"{name}:": hint for name, hint in hints.items()}
        offered = [
            Completion(label, hint, head + label) for label, hint in labels.items() if label.startswith(begun)
        ]
        return offered[: len(FIELDS) + 1]
    values = await _values(request, field, begun)
    matching = [value for value, hint in values.items() if begun in fold(value) or begun in fold(hint)]
    matching.sort(key=lambda value: not fold(value).startswith(begun))
    return [
        Completion(value, values[value], f"{head}{value if field in FIXED else quote(value)} ")
        for value in matching[:MOST_VALUES]
    ]


def _typing(before: str) -> _Typing:
    last = next((token[0] for token in TOKEN.finditer(before) if token.end() == len(before)), "").lstrip(
        "-()"
    )
    clause = _CLAUSE.fullmatch(last)
    field, begun = (fold(clause[1]), clause[2]) if clause else (None, last)
    return _Typing(before.removesuffix(begun), field, fold(begun.strip('"') if clause else begun))


async def _values(request: Visit, field: str, begun: str) -> dict[str, str]:
    """Each value with its hint, the most common first."""
    if field in FIXED:
        return FIXED[field]
    if field == "agent":
        return {
            agent.id: "" if agent.name == agent.id else agent.name for agent in await request.read(roster)
        }
    if field == "company":
        return {request.caller.company_name: ""}
    if field in rollups.DIMENSIONS and request.caller.agents is None:
        found = await request.read(_labels, cast(Dimension, field))
    else:
        titled = field == "task" and words(begun)
        narrowed = Phrase(words(begun), True) if titled else IS_USAGE if field == "model" else EVERYTHING
        found = _seen(await _sample(request, narrowed), field)
    if field != "actor":
        return dict.fromkeys(found, "")
    names = await request.read(_members)
    return ACTOR_KINDS | {id: names.get(id, "") for id in found if id not in ACTOR_KINDS}


async def _sample(request: Visit, query: Node) -> list[Event]:
    hot = all_of([query, negate(IS_ARCHIVED)])
    page = await search.search(request.store, request.caller, limit=SAMPLE, also=hot)
    return [hit.event for hit in page.items]


def _seen(events: list[Event], field: str) -> list[str]:
    if field == "task":
        values = [event.task_title or event.task for event in events]
    else:
        values = [value for event in events for name, value in facts(event).fields if fold(name) == field]
    usable = (value for value in values if value and len(value) <= limits.NAME_LENGTH and value.isprintable())
    return [value for value, _ in Counter(usable).most_common()]


def _paths(events: list[Event]) -> list[str]:
    names = (name for found in map(facts, events) for name, _ in (*found.fields, *found.numbers))
    return [
        fold(name) for name, _ in Counter(names).most_common() if re.fullmatch(r"payload\.[\w.]{1,80}", name)
    ]


def _labels(reader: Reader, caller: Caller, dimension: Dimension) -> list[str]:
    hot = all_of([visible_to(caller), negate(IS_ARCHIVED)])
    return [total.key for total in totals(reader, hot, by=dimension, amounts=False) if total.key]


def _members(reader: Reader, _: Caller) -> dict[str, str]:
    return dict(reader.sql("SELECT id, name FROM members WHERE company = ?", [reader.company]))
