"""Conversations, with each activity as a card among the messages."""

from typing import Annotated, Any

from litestar import Response, get
from litestar.params import FromPath, FromQuery, QueryParameter
from sqlalchemy import func

from wakelog.access import Caller
from wakelog.access.agents import visible_agent
from wakelog.fleet.activities.overview import opened_between
from wakelog.fleet.activities.reading import list_activities
from wakelog.fleet.activities.requests import why_no_refresh
from wakelog.fleet.conversations.directory import get_conversation, list_conversations
from wakelog.fleet.conversations.messages import newest_texts, stretch, why_no_message
from wakelog.model import limits
from wakelog.model.activities import Activity
from wakelog.storage.reader import Reader
from wakelog.storage.schema.access import keys, members
from wakelog.storage.schema.agents import agents
from wakelog.web.naming import agent_names, member_names
from wakelog.web.rendering import render
from wakelog.web.visit import Visit

MESSAGES = 100
CARDS = 100


@get("/chat")
async def chat_page(
    request: Visit, agent: FromQuery[str | None] = None, older: FromQuery[str | None] = None
) -> Response[str]:
    return render("chat/start.html", request.caller, chosen=agent, **await request.read(_start, older))


@get("/chat/{id:str}")
async def conversation_page(
    request: Visit,
    id: FromPath[str],
    before: Annotated[int | None, QueryParameter(ge=1, lt=2**31)] = None,
    older: FromQuery[str | None] = None,
) -> Response[str]:
    return render("chat/thread.html", request.caller, **await request.read(_thread, id, before, older))


def _sidebar(reader: Reader, caller: Caller, older: str | None) -> dict[str, Any]:
    caller.require_member("message")
    listed = list_conversations(reader, caller, recent_first=True, cursor=older)
    return {
        "listed": listed,
        "newest": newest_texts(reader, listed.items),
        "names": agent_names(reader, [one.agent for one in listed.items]),
        "colleagues": reader.all(
            reader.select(members, members.c.removed.is_(None))
            .with_only_columns(members.c.id, members.c.name)
            .order_by(members.c.name)
            .limit(limits.PAGE_MOST)
        ),
    }


def _start(reader: Reader, caller: Caller, older: str | None) -> dict[str, Any]:
    rows = reader.select(agents, agents.c.retired.is_(None)).with_only_columns(agents.c.id, agents.c.name)
    if caller.agents is not None:
        rows = rows.where(agents.c.id.in_(caller.agents))
    choices = reader.all(rows.order_by(agents.c.folded_name).limit(limits.PAGE_MOST))
    return _sidebar(reader, caller, older) | {"choices": choices}


def _thread(reader: Reader, caller: Caller, id: str, before: int | None, older: str | None) -> dict[str, Any]:
    sidebar = _sidebar(reader, caller, older)
    conversation = get_conversation(reader, caller, id)
    agent = visible_agent(reader, caller, conversation.agent)
    shown = stretch(reader, caller, id, before, MESSAGES)
    cards, open_ones = [], []
    if caller.can("activities"):
        cards = opened_between(reader, caller, id, shown.since, shown.until, CARDS)
        open_ones = list_activities(
            reader, caller, agent=agent.id, conversation=id, status="open", limit=CARDS
        ).items
    # What is still open stays in sight, however many messages have come since.
    earlier = [one for one in open_ones[::-1] if one not in cards] if before is None else []
    timeline: list[tuple[str, str, object]] = [(one.time, "message", one) for one in shown.messages]
    timeline += [(one.created, "card", one) for one in (*earlier, *cards) if isinstance(one, Activity)]
    authors = [one.author.id for one in shown.messages if one.author.kind == "human"]
    live_keys = reader.select(
        keys, keys.c.kind == "agent", keys.c.holder == agent.id, keys.c.revoked.is_(None)
    )
    return sidebar | {
        "conversation": conversation,
        "agent": agent,
        "timeline": sorted(timeline, key=lambda entry: entry[0]),
        "earlier": shown.earlier,
        "before": before,
        "open_ones": open_ones,
        "people": member_names(reader, [*conversation.members, *authors]),
        "key_count": reader.scalar(live_keys.with_only_columns(func.count())),
        "no_refresh": why_no_refresh(caller, agent),
        "no_message": why_no_message(agent),
    }


routes = [chat_page, conversation_page]
