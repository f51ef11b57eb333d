"""Why a task or a run happened, and what it cost."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from wakelog.access import Caller
from wakelog.log import search
from wakelog.log.scope import visible_to
from wakelog.log.sentences import text_in
from wakelog.log.stats import totals
from wakelog.model.events import Event
from wakelog.model.stats import Total
from wakelog.model.times import to_millis
from wakelog.query.tree import IS_AUDIT, IS_USAGE, Field, Node, OfAgent, Since, all_of, any_of, negate
from wakelog.storage.reader import Reader
from wakelog.web.explorer.queries import term
from wakelog.web.explorer.rows import rows_for
from wakelog.web.explorer.sentences import Row
from wakelog.web.timeline.branches import Branch, arrange, tool_calls
from wakelog.web.timeline.family import Family, Kind

_CYCLE_TURNS = any_of(Field("type", f"lifecycle.{verb}") for verb in ("wake", "sleep", "stop"))


@dataclass(frozen=True)
class Story:
    root: Branch
    wake: Row | None
    whole: bool
    now: datetime
    by_model: list[Total]

    @property
    def spend(self) -> Total:
        return added_up(self.by_model)

    @property
    def query(self) -> str:
        """Finds its events on the Activity page."""
        works = [branch.work for branch in self.root.branches()]
        ids = {kind: [work.id for work in works if work.kind == kind][:20] for kind in ("task", "run")}
        return " OR ".join(term(kind, *some) for kind, some in ids.items() if some)

    @property
    def causes(self) -> list[Row]:
        """The trigger, and who asked for the work."""
        asked = (row for row in self.root.rows if row.event.type in ("task.created", "task.assigned"))
        return [*filter(None, [self.wake, next(asked, None)])]

    @property
    def task(self) -> Event | None:
        """An event that names the task that a run belongs to."""
        return next((event for event in self.root.events if event.task), None)

    def latest(self, key: str) -> str | None:
        """A payload's text, such as the checkpoint: the work's own, or else its last run's."""
        runs = (child for child in reversed(self.root.children) if child.work.kind == "run")
        own = (text_in(event.payload, key) for event in reversed(self.root.events))
        return next(filter(None, (*own, *(run.stated(key) for run in runs))), None)

    def count(self, kind: Kind) -> int:
        return sum(branch.work.kind == kind for branch in self.root.branches())

    def count_events(self, prefix: str) -> int:
        return sum(row.event.type.startswith(prefix) for row in self.root.descent())

    @property
    def tool_call_count(self) -> int:
        return sum(len(tool_calls(row.event)) for row in self.root.descent())

    def spend_of(self, branch: Branch) -> Total:
        return added_up(_by_model(row.event for row in branch.descent()))


def tell(reader: Reader, caller: Caller, family: Family) -> Story:
    root = arrange(family.root, family.members, rows_for(reader, caller, family.events))
    scope = all_of([visible_to(caller), family.within])
    if family.whole:
        by_model = _by_model(family.events)
    else:
        members = any_of(work.query for work in family.members)
        by_model = totals(reader, all_of([members, IS_USAGE, scope]), by="model")
    wake = rows_for(reader, caller, _wake(reader, family, scope))
    dearest_first = sorted(by_model, key=lambda total: -total.cost_usd)
    return Story(root, next(iter(wake), None), family.whole, reader.now, dearest_first)


def added_up(parts: list[Total], key: str | None = None) -> Total:
    cost = sum((part.cost_usd for part in parts), Decimal())
    count, tokens = sum(part.count for part in parts), sum(part.tokens for part in parts)
    return Total(key, None, count, tokens, cost, sum(part.unpriced for part in parts))


def _by_model(events: Iterable[Event]) -> list[Total]:
    parts: dict[str | None, list[Total]] = {}
    for usage in filter(None, (event.usage for event in events)):
        one = Total(None, None, 1, usage.tokens, usage.cost_usd or Decimal(), usage.cost_usd is None)
        parts.setdefault(usage.model, []).append(one)
    return [added_up(some, model) for model, some in parts.items()]


def _wake(reader: Reader, family: Family, scope: Node) -> list[Event]:
    """The agent's wake, if it was still awake from that when it took the work up."""
    own = [event for event in family.events if family.root.holds(event) and event.agent]
    first = next((event for event in own if event.verb == "started"), own[0] if own else None)
    if first is None or first.agent is None:
        return []
    by_then = negate(Since(to_millis(first.at) + 1))
    query = all_of([OfAgent(first.agent), _CYCLE_TURNS, by_then, scope, negate(IS_AUDIT)])
    turns = [hit.event for hit in search.newest(reader, query, 3)]
    before = [turn for turn in turns if (turn.time, turn.seq) < (first.time, first.seq)]
    return [turn for turn in before[:1] if turn.verb == "wake"]
