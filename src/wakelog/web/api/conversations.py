from litestar import get, patch, post
from litestar.params import FromPath, FromQuery, JSONBody

from wakelog.fleet.conversations import directory, messages
from wakelog.model import limits
from wakelog.model.conversations import Conversation, ConversationChange, Message, NewConversation, NewMessage
from wakelog.model.pages import Page
from wakelog.web.api.parameters import Cursor, Limit
from wakelog.web.visit import Visit


@post("/conversations")
async def start_conversation(request: Visit, data: JSONBody[NewConversation]) -> Conversation:
    """Start a conversation with an agent, or register one that is held elsewhere."""
    return await request.write(directory.start_conversation, data)


@get("/conversations")
async def list_conversations(
    request: Visit,
    agent: FromQuery[str | None] = None,
    limit: Limit = limits.PAGE_DEFAULT,
    cursor: Cursor = None,
) -> Page[Conversation]:
    """The caller's own conversations, newest first."""
    return await request.read(directory.list_conversations, agent=agent, limit=limit, cursor=cursor)


@get("/conversations/{id:str}")
async def get_conversation(request: Visit, id: FromPath[str]) -> Conversation:
    """One conversation."""
    return await request.read(directory.get_conversation, id)


@patch("/conversations/{id:str}")
async def change_conversation(
    request: Visit, id: FromPath[str], data: JSONBody[ConversationChange]
) -> Conversation:
    """Rename a conversation, or change who is in it."""
    return await request.write(directory.change_conversation, id, data)


@post("/conversations/{id:str}/messages")
async def send_message(request: Visit, id: FromPath[str], data: JSONBody[NewMessage]) -> Message:
    """Write in a conversation. A member's message wakes the agent."""
    return await request.write(messages.send_message, id, data)


@get("/conversations/{id:str}/messages")
async def list_messages(
    request: Visit, id: FromPath[str], limit: Limit = limits.PAGE_DEFAULT, cursor: Cursor = None
) -> Page[Message]:
    """A conversation's messages, newest first."""
    return await request.read(messages.list_messages, id, limit=limit, cursor=cursor)


routes = [
    start_conversation,
    list_conversations,
    get_conversation,
    change_conversation,
    send_message,
    list_messages,
]
