"""Takes the text out of a message, for a sign-off. Who wrote it, and when, stays."""

from wakelog.fleet.conversations.messages import inbox_slot
from wakelog.fleet.inbox.delivery import withdraw_slot
from wakelog.fleet.private_text import ERASED
from wakelog.storage.reader import Reader
from wakelog.storage.schema.conversations import conversations, messages
from wakelog.storage.transaction import Transaction


def message_agent(reader: Reader, id: str) -> str | None:
    message = reader.find(messages, id)
    conversation = reader.find(conversations, message.conversation) if message else None
    return conversation.agent if conversation else None


def erase_message(tx: Transaction, id: str) -> None:
    if (agent := message_agent(tx, id)) is not None:
        tx.update(messages, messages.c.id == id, text=ERASED, erased=True)
        withdraw_slot(tx, inbox_slot(id))
        tx.signal("messages", agent)
