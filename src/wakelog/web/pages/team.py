"""The Team page: members, what each may do, and keys."""

from typing import Any

from litestar import Response, get
from litestar.params import FromPath, FromQuery

from wakelog.access import Caller, keys, members, sessions
from wakelog.access.agents import seen_by
from wakelog.access.membership import is_manager
from wakelog.model.team import Key
from wakelog.storage.reader import Reader
from wakelog.storage.schema.agents import agents
from wakelog.web.naming import agent_names, member_names
from wakelog.web.rendering import render
from wakelog.web.visit import Visit

_ROWS = 100
_MOST_AGENTS = 2_000


@get("/team")
async def team_page(request: Visit, cursor: FromQuery[str | None] = None) -> Response[str]:
    page = await request.read(members.list_members, _ROWS, cursor)
    return render("team/members.html", request.caller, page=page, manager=is_manager(request.caller))


@get("/team/members/{id:str}")
async def member_page(request: Visit, id: FromPath[str]) -> Response[str]:
    caller = request.caller
    member = await request.read(members.get_member, id)
    return render(
        "team/member.html",
        caller,
        member=member,
        editable=is_manager(caller) and (member.role != "owner" or caller.role == "owner"),
        agents=await request.read(_agents),
        has_password=await request.read(sessions.password_to_confirm) is not None,
    )


@get("/team/keys")
async def keys_page(request: Visit, cursor: FromQuery[str | None] = None) -> Response[str]:
    page = await request.read(keys.list_keys, None, _ROWS, cursor)
    return render(
        "team/keys.html",
        request.caller,
        page=page,
        names=await request.read(_names, page.items),
        agents=await request.read(_agents),
        site_url=request.site_url,
    )


def _names(reader: Reader, caller: Caller, listed: list[Key]) -> dict[str, dict[str, str]]:
    """By kind of holder, then by id."""
    people = {key.creator for key in listed} | {key.holder for key in listed if key.kind == "member"}
    return {
        "member": member_names(reader, people),
        "agent": agent_names(reader, (key.holder for key in listed if key.kind == "agent")),
    }


def _agents(reader: Reader, caller: Caller) -> list[Any]:
    columns = agents.c.id, agents.c.name, agents.c.retired
    rows = reader.select(agents, seen_by(caller)).with_only_columns(*columns).order_by(agents.c.folded_name)
    return [tuple(row) for row in reader.all(rows.limit(_MOST_AGENTS))]


routes = [team_page, member_page, keys_page]
