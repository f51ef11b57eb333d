"""Starting, changing and listing conversations."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Row

from wakelog.access import Caller
from wakelog.access.agents import visible_agent
from wakelog.fleet.conversations.membership import members_of, readable, readable_by, require_messaging
from wakelog.fleet.conversations.messages import add_notice
from wakelog.fleet.private_text import chosen_id, clean_address, clean_text
from wakelog.model import limits
from wakelog.model.conversations import Conversation, ConversationChange, NewConversation
from wakelog.model.pages import Page
from wakelog.model.problems import BadInput, Conflict
from wakelog.model.times import timestamp
from wakelog.storage.paging import page_of
from wakelog.storage.reader import Reader, check_label
from wakelog.storage.schema.conversations import conversation_members, conversations
from wakelog.storage.transaction import Transaction


def start_conversation(tx: Transaction, caller: Caller, new: NewConversation) -> Conversation:
    require_messaging(caller)
    if new.agent is None and caller.kind != "agent":
        raise BadInput("agent is required: the id of the agent to talk to.")
    agent = visible_agent(tx, caller, new.agent or caller.id)
    id = chosen_id(new.id)
    fields = {
        "agent": agent.id,
        "title": clean_text(new.title, "title"),
        "url": clean_address(new.url, "url"),
    }
    members = {*new.members, caller.id} if caller.kind == "member" else set(new.members)
    if earlier := tx.find(conversations, id):
        (same,) = _shown(tx, [earlier])
        if set(same.members) != members or any(getattr(same, name) != fields[name] for name in fields):
            raise Conflict(f"A conversation with the id {id!r} exists already, with other content.")
        return same
    if agent.retired:
        raise Conflict(f"{agent.name} is retired.")
    tx.insert(conversations, id=id, created=tx.now, updated=tx.now, length=0, **fields)
    _seat(tx, id, members)
    tx.signal("messages", agent.id)
    return get_conversation(tx, caller, id)


def change_conversation(tx: Transaction, caller: Caller, id: str, change: ConversationChange) -> Conversation:
    """Any of its members may. Those who are added can read all that came before."""
    caller.require_member("message")
    conversation = readable(tx, caller, id)
    if change.title is not None:
        tx.update(conversations, conversations.c.id == id, title=clean_text(change.title, "title"))
    if change.members is not None:
        if not change.members:
            raise BadInput("members is empty. A conversation keeps at least one.")
        before, after = set(members_of(tx, [id])[id]), set(change.members)
        seat = conversation_members.c
        tx.delete(conversation_members, seat.conversation == id, seat.member.not_in(before & after))
        _seat(tx, id, after - before)
        for verb, changed in (("added", after - before), ("removed", before - after)):
            if changed:
                add_notice(tx, id, f"{caller.name} {verb} {', '.join(_names(tx, changed))}.")
        tx.signal("activities", conversation.agent)
    tx.signal("messages", conversation.agent)
    return _shown(tx, tx.all(tx.select(conversations, conversations.c.id == id)))[0]


def get_conversation(reader: Reader, caller: Caller, id: str) -> Conversation:
    return _shown(reader, [readable(reader, caller, id)])[0]


def list_conversations(
    reader: Reader,
    caller: Caller,
    *,
    agent: str | None = None,
    recent_first: bool = False,
    limit: int = limits.PAGE_DEFAULT,
    cursor: str | None = None,
) -> Page[Conversation]:
    """The caller's own, newest first. Going by the last message instead makes the pages unsteady."""
    require_messaging(caller)
    rows = reader.select(conversations, readable_by(caller, conversations.c.id))
    if caller.agents is not None:
        rows = rows.where(conversations.c.agent.in_(caller.agents))
    if agent is not None:
        rows = rows.where(conversations.c.agent == visible_agent(reader, caller, agent).id)
    order = (conversations.c.updated if recent_first else conversations.c.created, conversations.c.id)
    page = page_of(reader, rows, order, lambda row: row, limit=limit, cursor=cursor, descending=True)
    return Page(_shown(reader, page.items), page.next)


def _names(reader: Reader, ids: Collection[str]) -> list[str]:
    current = "SELECT id, name FROM members WHERE company = ? AND removed IS NULL AND id {among}"
    names = dict(reader.sql_among(current, [reader.company], [check_label(id, "members") for id in ids]))
    if unknown := sorted(set(ids) - set(names)):
        raise BadInput(f"members: there is no member {unknown[0]!r}.")
    return sorted(names.values())


def _seat(tx: Transaction, id: str, members: Collection[str]) -> None:
    _names(tx, members)
    columns = ("company", "conversation", "member")
    tx.load("conversation_members", columns, [(tx.company, id, member) for member in members])


def _shown(reader: Reader, rows: Sequence[Row[Any]]) -> list[Conversation]:
    members = members_of(reader, [row.id for row in rows])
    return [
        Conversation(
            id=row.id,
            agent=row.agent,
            title=row.title,
            members=members[row.id],
            url=row.url,
            created=timestamp(row.created),
            updated=timestamp(row.updated),
        )
        for row in rows
    ]
