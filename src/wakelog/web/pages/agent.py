"""An agent's own page."""

from typing import Annotated

from litestar import Response, get
from litestar.params import FromPath, QueryParameter

from wakelog.access import Caller, keys
from wakelog.fleet.agents.cycles import recent_cycles
from wakelog.fleet.agents.roster import get_agent
from wakelog.fleet.inbox import schedules, triggers
from wakelog.log.names import names_of
from wakelog.model import limits
from wakelog.model.team import Key
from wakelog.model.times import from_millis, to_millis
from wakelog.query.periods import END_OF_TIME
from wakelog.storage.reader import Reader
from wakelog.web.agent_tabs import render_tab
from wakelog.web.cycle_chart import CycleChart
from wakelog.web.explorer.queries import term
from wakelog.web.explorer.view import explore
from wakelog.web.naming import member_names
from wakelog.web.rendering import viewer_zone
from wakelog.web.visit import Visit

QUEUE_SHOWN = 8


@get("/agents/{id:str}")
async def timeline_tab(
    request: Visit,
    id: FromPath[str],
    before: Annotated[int | None, QueryParameter(ge=0, lt=END_OF_TIME)] = None,
) -> Response[str]:
    store, caller = request.store, request.caller
    caller.require_member()
    agent = await request.read(get_agent, id)
    until = None if before is None else from_millis(before)
    history = await recent_cycles(store, caller, id, until) if caller.can("log") else None
    chart = queue = None
    if history and history.cycles:
        awake = until is None and agent.status == "running"
        chart = CycleChart(history, until or store.clock(), awake=awake)
    if caller.can("message"):
        queue = await request.read(triggers.list_triggers, id, limit=QUEUE_SHOWN, cursor=None)
    sender_ids = [item.sender.id for item in queue.items if item.sender] if queue else []
    earlier = history and history.earlier and to_millis(history.earlier)
    return await render_tab(
        request,
        agent,
        "Timeline",
        "agents/timeline.html",
        chart=chart,
        queue=queue,
        senders=await request.read(names_of, sender_ids) if sender_ids else {},
        before=before,
        earlier=earlier,
    )


@get("/agents/{id:str}/log")
async def log_tab(request: Visit, id: FromPath[str]) -> Response[str]:
    agent = await request.read(get_agent, id)
    view = await explore(request, within=term("agent", id))
    return await render_tab(request, agent, "Activity log", "agents/log.html", view=view)


@get("/agents/{id:str}/settings")
async def settings_tab(request: Visit, id: FromPath[str]) -> Response[str]:
    request.caller.require_member("manage")
    agent, now = await request.read(get_agent, id), request.store.clock()
    listed = await request.read(schedules.list_schedules, id, limit=schedules.MOST_SCHEDULES)
    issued = await request.read(keys.list_keys, id, limits.PAGE_DEFAULT, None)
    return await render_tab(
        request,
        agent,
        "Settings",
        "agents/settings.html",
        schedules=[(one, schedules.in_words(one.cron, now)) for one in listed.items],
        keys=issued,
        creators=await request.read(_creators, issued.items),
        zone=viewer_zone(request).key,
        site_url=request.site_url,
    )


def _creators(reader: Reader, caller: Caller, issued: list[Key]) -> dict[str, str]:
    return member_names(reader, {key.creator for key in issued})


routes = [timeline_tab, log_tab, settings_tab]
