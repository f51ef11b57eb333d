"""Activities and messages are not in the log, so a sign-off names them by id."""

from wakelog.access import Caller
from wakelog.fleet.activities.erasure import activity_agent, erase_activity
from wakelog.fleet.conversations.erasure import erase_message, message_agent
from wakelog.model.problems import NotFound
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


def erase(tx: Transaction, activities: list[str], messages: list[str]) -> None:
    for id in activities:
        erase_activity(tx, id)
    for id in messages:
        erase_message(tx, id)
