"""Activities and messages are not in the log, so a sign-off names them by id."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from wakelog.access import Caller
from wakelog.fleet.activities.erasure import activity_agent, erase_activity
from wakelog.fleet.conversations.erasure import erase_message, message_agent
from wakelog.model.problems import NotFound
from wakelog.model.retention import NewSignoff
from wakelog.query.grammar import parse
from wakelog.query.tree import Field, Or
from wakelog.storage.reader import Reader
from wakelog.storage.transaction import Transaction


def check_known(reader: Reader, caller: Caller, activities: list[str], messages: list[str]) -> None:
    for kind, agent_of, ids in (
        ("activity", activity_agent, activities),
        ("message", message_agent, messages),
    ):
        for id in ids:
            if (agent := agent_of(reader, id)) is None or not caller.sees(agent):
                raise NotFound(f"There is no {kind} {id!r}.")


def with_those_in_query(reader: Reader, caller: Caller, new: NewSignoff) -> NewSignoff:
    """`id:A,B` or a pasted id chooses an activity or a message as it would an event."""
    query = parse(new.q, reader.now)
    terms = query.children if isinstance(query, Or) else (query,)
    folded = [term.value for term in terms if isinstance(term, Field) and term.name == "id"]
    ids = {typed for id in folded for typed in re.findall(re.escape(id), new.q, re.IGNORECASE)}

    def known(agent_of: Callable[[Reader, str], str | None]) -> list[str]:
        return [id for id in ids if (agent := agent_of(reader, id)) is not None and caller.sees(agent)]

    activities, messages = new.activities + known(activity_agent), new.messages + known(message_agent)
    return replace(new, activities=activities, messages=messages)


def erase(tx: Transaction, activities: list[str], messages: list[str]) -> None:
    for id in activities:
        erase_activity(tx, id)
    for id in messages:
        erase_message(tx, id)
