"""What Wakelog writes into a history, and what it tells an agent."""

from collections.abc import Sequence

from wakelog.fleet.activities.records import Record
from wakelog.fleet.conversations.membership import held_elsewhere
from wakelog.model.activities import WaitingFor
from wakelog.model.times import timestamp
from wakelog.storage.reader import Reader

ABANDONED = "Abandoned: no one was answering"
IDLE = "Cancelled: no changes for seven days"
RETIRED = "Cancelled: the agent was retired"

_AWAITED: dict[WaitingFor, str] = {
    "approval": "approval",
    "reply": "a reply",
    "subagents": "subagents",
    "time": "a scheduled time",
}
_HOW_TO_ANSWER = (
    "Check where it stands and update the activity: record progress, wait again with a new review time, "
    "or finish it."
)


def waiting_text(waiting_for: WaitingFor) -> str:
    return f"Waiting for {_AWAITED[waiting_for]}"


def with_outsiders(reader: Reader, activities: Sequence[Record]) -> set[str]:
    """The ids of those whose conversation may have a customer or a contact in it."""
    elsewhere = held_elsewhere(reader, {one.conversation for one in activities if one.conversation})
    return {one.id for one in activities if one.origin == "channel" or one.conversation in elsewhere}


def reminder_text(activity: Record, most: int, *, outsiders: bool) -> str:
    assert activity.review_at is not None and activity.waiting_for is not None
    last = " Without an update it is cancelled in an hour." if activity.reminders == most else ""
    return (
        f"Reminder {activity.reminders} of {most}: {_named(activity)} is waiting for "
        f"{_AWAITED[activity.waiting_for]}, and was due for review at {timestamp(activity.review_at)}. "
        f"{_HOW_TO_ANSWER}{last}{_discretion('reminder', outsiders)}"
    )


def refresh_text(activity: Record, asker: str, *, outsiders: bool) -> str:
    request = f"{asker} asks for an update on {_named(activity)}."
    return f"{request} {_HOW_TO_ANSWER}{_discretion('request', outsiders)}"


def _named(activity: Record) -> str:
    return f'your activity "{activity.title}" (id {activity.id})'


def _discretion(what: str, outsiders: bool) -> str:
    return f" This is internal: do not mention this {what} to the customer or contact." if outsiders else ""
