"""A conversation's messages. A member's wakes the agent, and none enters the log."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Row

from wakelog.access import Caller
from wakelog.access.agents import visible_agent
from wakelog.fleet.conversations.membership import readable
from wakelog.fleet.inbox.delivery import Delivery, deliver
from wakelog.fleet.inbox.triggers import MOST_QUEUED, count_queued
from wakelog.fleet.private_text import chosen_id, clean_text
from wakelog.model import limits
from wakelog.model.conversations import Conversation, Message, NewMessage
from wakelog.model.events import Actor, Event
from wakelog.model.ids import new_id
from wakelog.model.pages import Page
from wakelog.model.problems import Conflict, Throttled
from wakelog.model.times import timestamp, to_millis
from wakelog.storage.paging import page_of
from wakelog.storage.reader import Reader
from wakelog.storage.schema.access import members
from wakelog.storage.schema.conversations import messages
from wakelog.storage.transaction import WAKELOG, Transaction

_NEXT_NUMBER = (
    "UPDATE conversations SET length = length + 1, updated = ? WHERE company = ? AND id = ? RETURNING length"
)
# `updated` stays, so that a notice to all of an agent's conversations does not reorder them.
_NEXT_NUMBERS = (
    "UPDATE conversations SET length = length + 1 WHERE company = ? AND agent = ? RETURNING id, length"
)


class Stretch(NamedTuple):
    """Messages in a row, oldest first, and the period that they cover. None leaves an end open."""

    messages: list[Message]
    since: datetime | None
    until: datetime | None
    earlier: int | None
    """The `before` that gives the stretch before this one."""


def send_message(tx: Transaction, caller: Caller, id: str, new: NewMessage) -> Message:
    conversation = readable(tx, caller, id)
    text = clean_text(new.text, "text")
    message = Message(
        id=chosen_id(new.id), conversation=id, time=timestamp(tx.now), author=caller.actor, text=text
    )
    if earlier := tx.find(messages, message.id):
        return _repeated(earlier, message)
    if caller.kind == "member":
        _wake(tx, visible_agent(tx, caller, conversation.agent), caller, message)
    _add(tx, id, message.id, caller.actor, text)
    tx.signal("messages", conversation.agent)
    return message


def why_no_message(agent: Row[Any]) -> str | None:
    """An agent that has yet to connect counts as stopped, but nobody stopped it: its messages wait."""
    if agent.retired:
        return f"{agent.name} is retired."
    if agent.status == "stopped" and (agent.reported or agent.member_hold or agent.budget_hold):
        return f"{agent.name} is stopped, and takes no messages until it is started."
    return None


def inbox_slot(message: str) -> str:
    return f"message {message}"


def list_messages(
    reader: Reader, caller: Caller, id: str, *, limit: int = limits.PAGE_DEFAULT, cursor: str | None = None
) -> Page[Message]:
    """Newest first."""
    rows = reader.select(messages, messages.c.conversation == readable(reader, caller, id).id)
    return page_of(reader, rows, [messages.c.number], _shown, limit=limit, cursor=cursor, descending=True)


def stretch(reader: Reader, caller: Caller, id: str, before: int | None, limit: int) -> Stretch:
    """The last messages before the one with that number, or the last of all."""
    length = readable(reader, caller, id).length
    end = min(before or length + 1, length + 1)
    start, number = max(1, end - limit), messages.c.number
    within = reader.select(messages, messages.c.conversation == id, number.between(start, end))
    rows = list(reader.all(within.order_by(number)))
    until = rows.pop().time if end <= length else None
    since, earlier = (rows[0].time, start) if start > 1 else (None, None)
    return Stretch([_shown(row) for row in rows], since, until, earlier)


def newest_texts(reader: Reader, listed: Sequence[Conversation]) -> dict[str, str]:
    """What was last said in each, notices aside."""
    last = (
        "SELECT c.id, (SELECT text FROM messages m WHERE m.company = c.company AND m.conversation = c.id "
        "AND m.author_kind != 'system' ORDER BY m.number DESC LIMIT 1) "
        "FROM conversations c WHERE c.company = ? AND c.id {among}"
    )
    found = reader.sql_among(last, [reader.company], [one.id for one in listed])
    return {id: text.decode() for id, text in found if text is not None}


def add_notice(tx: Transaction, conversation: str, text: str) -> None:
    _add(tx, conversation, new_id(), WAKELOG, text)


def announce_keys(tx: Transaction, events: list[Event]) -> None:
    """An agent's key opens its conversations, so their members are told of each new one."""
    for event in events:
        if event.type == "admin.key_created" and event.agent and not event.imported:
            _announce_key(tx, event, event.agent)


def _announce_key(tx: Transaction, event: Event, agent: str) -> None:
    maker = tx.find(members, event.actor.id) if event.actor.kind == "human" else None
    name = maker.name if maker else "Wakelog"
    text = f"{name} made a key for this agent. Its holder can read this conversation."
    own = (tx.company, agent)
    numbers = tx.sql(_NEXT_NUMBERS, own)
    columns = ("company", "id", "conversation", "number", "time", "author_kind", "author", "erased", "text")
    notice = (to_millis(tx.now), WAKELOG.kind, WAKELOG.id, False, text.encode())
    tx.load("messages", columns, [(tx.company, new_id(), id, number, *notice) for id, number in numbers])
    tx.signal("messages", agent)


def _wake(tx: Transaction, agent: Row[Any], caller: Caller, message: Message) -> None:
    if obstacle := why_no_message(agent):
        raise Conflict(obstacle)
    if count_queued(tx, agent.id) >= MOST_QUEUED:
        raise Throttled(f"{agent.name} has too many items waiting in its inbox.", retry_after=60)
    trigger = Delivery(
        agent.id,
        "trigger",
        "user_message",
        conversation=message.conversation,
        text=message.text,
        detail={"message": message.id},
        sender=caller.actor,
        slot=inbox_slot(message.id),
    )
    deliver(tx, [trigger])


def _add(tx: Transaction, conversation: str, id: str, author: Actor, text: str) -> None:
    [(number,)] = tx.sql(_NEXT_NUMBER, (to_millis(tx.now), tx.company, conversation))
    by = {"author_kind": author.kind, "author": author.id}
    tx.insert(messages, id=id, conversation=conversation, number=number, time=tx.now, text=text, **by)


def _repeated(row: Row[Any], again: Message) -> Message:
    earlier = _shown(row)
    same_place = (earlier.conversation, earlier.author) == (again.conversation, again.author)
    if not same_place or not (row.erased or earlier.text == again.text):
        raise Conflict(f"A message with the id {again.id!r} exists already, with other content.")
    return earlier


def _shown(row: Row[Any]) -> Message:
    author = Actor(row.author_kind, row.author)
    return Message(
        id=row.id, conversation=row.conversation, time=timestamp(row.time), author=author, text=row.text
    )
