"""Everything that the `explorer` macro shows, for the query in the page's address."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from wakelog.access import Caller
from wakelog.log import search
from wakelog.log.rows import last_seq
from wakelog.log.scope import scoped
from wakelog.model import limits
from wakelog.model.events import Event
from wakelog.model.pages import Page
from wakelog.model.problems import BadInput, NotFound
from wakelog.query.grammar import parse
from wakelog.query.tree import Node, all_of, negate
from wakelog.storage import index
from wakelog.storage.archive.catalog import may_reach
from wakelog.storage.reader import Reader
from wakelog.web.explorer import filters
from wakelog.web.explorer.filters import Filter, Option
from wakelog.web.explorer.overview import Overview, is_quick, overview
from wakelog.web.explorer.queries import QueryText
from wakelog.web.explorer.rows import roster, rows_for
from wakelog.web.explorer.sentences import Row
from wakelog.web.rendering import viewer_zone
from wakelog.web.visit import Visit

Search = Callable[..., Awaitable[Page[search.Hit]]]

_SENT_BY_AGENTS = "-category:admin,audit,agent,team"


@dataclass
class View:
    query: str
    default: str
    within: str
    zone: ZoneInfo
    cursor: str | None
    live: bool
    memory: str | None
    presets: list[Option]
    filters: list[Filter] = field(default_factory=list)
    fault: BadInput | None = None
    position: int = 0
    rows: list[Row] = field(default_factory=list)
    next: str | None = None
    linked: Row | None = None
    overview: Overview | None = None
    """None where counting would hold up the list. The page then asks again, with `count`."""
    all_time: str | None = None
    """The query without its period, if that may find more."""
    reaches_archive: bool = False
    blank: bool = False

    @property
    def text(self) -> QueryText:
        return QueryText.of(self.query)

    @property
    def scoped_query(self) -> str:
        return self.scoping(self.text) if self.within else self.query

    @property
    def all_categories(self) -> str:
        return str(self.text.without("category"))

    @property
    def state(self) -> dict[str, object]:
        """What the page's script needs to know."""
        place = self.fault.extra if self.fault else {}
        return {
            "data-query": self.query,
            "data-scoped-query": self.scoped_query,
            "data-position": self.position,
            "data-memory": self.memory,
            "data-filters": str(filters.remembered(self.text)),
            "data-fault": self.fault and f"{place.get('position', 0)} {place.get('length', len(self.query))}",
        }

    def scoping(self, text: QueryText) -> str:
        if self.within and "OR" in str(text):
            return f"{self.within} ({text})"
        return f"{self.within} {text}".strip()


async def explore(
    request: Visit,
    *,
    default: str = "",
    within: str = "",
    live: bool = True,
    memory: str | None = None,
    menus: Mapping[str, Mapping[str, str]] = filters.MENUS,
    presets: Mapping[str, str] | None = None,
    find: Search = search.search,
) -> View:
    """`within` is ANDed in unseen, `memory` names a cookie for the filters, and `presets` are saved queries.

    `find` takes the arguments of `search.search`.
    """
    caller, asked = request.caller, request.query_params
    caller.require_member("log")
    kept = request.cookies.get(memory or "", f"q={default}").removeprefix("q=")
    query = asked.get("q", kept)
    if added := asked.get("add"):
        query = str(QueryText.of(query).adding(added))
    if len(query) > limits.QUERY_BYTES:
        # Every menu option repeats the query, so this one is refused before any is drawn.
        raise BadInput(f"The query is longer than {limits.QUERY_BYTES} bytes.")
    offered = [] if presets is None else filters.presets(QueryText.of(query), presets)
    view = View(query, default, within, viewer_zone(request), asked.get("cursor"), live, memory, offered)
    await request.read(_prepare, view, menus)
    if view.fault:
        return view
    page = await find(request.store, caller, view.scoped_query, tz=view.zone.key, cursor=view.cursor)
    view.next, events, linked = page.next, [hit.event for hit in page.items], None
    if (opened := asked.get("open")) and all(event.id != opened for event in events):
        with suppress(NotFound):
            linked = (await search.get(request.store, caller, opened)).event
    await request.read(_complete, view, events, linked, "count" in asked)
    return view


def _prepare(reader: Reader, caller: Caller, view: View, menus: Mapping[str, Mapping[str, str]]) -> None:
    view.position = last_seq(reader)
    if not QueryText.of(view.within).values("agent"):
        agents = roster(reader, caller)
        teams = {team: team for team in sorted({agent.team for agent in agents if agent.team})}
        about = {"agent": {agent.id: agent.name for agent in agents}, "team": teams}
        menus = {**menus, **{name: labels for name, labels in about.items() if labels}}
    view.filters = [filters.period(view.text), *(filters.choice(view.text, *menu) for menu in menus.items())]
    try:
        scoped(reader, caller, view.query, view.zone.key)
    except BadInput as fault:
        view.fault = fault


def _complete(
    reader: Reader, caller: Caller, view: View, events: list[Event], linked: Event | None, count: bool
) -> None:
    def tree(text: QueryText) -> Node:
        return scoped(reader, caller, view.scoping(text), view.zone.key)

    view.rows = rows_for(reader, caller, events)
    view.linked = rows_for(reader, caller, [linked])[0] if linked else None
    text, timeless = view.text, view.text.without("since", "until")
    query = tree(text)
    view.reaches_archive = may_reach(reader, query)
    if count or (not view.reaches_archive and is_quick(reader, query)):
        unfiltered = tree(text.without("category")) if text.values("category") else None
        view.overview = overview(reader, query, unfiltered, view.zone, view.rows)
    if not view.next and timeless != text:
        period = parse(str(text.only("since", "until")), reader.now, view.zone)
        if _may_find(reader, all_of([tree(timeless), negate(period)])):
            view.all_time = str(timeless)
    view.blank = not events and not _may_find(reader, tree(QueryText.of(_SENT_BY_AGENTS)))


def _may_find(reader: Reader, query: Node) -> bool:
    return bool(index.newest(reader, query, 1)) or may_reach(reader, query)
