"""Where the money went since some moment, in the hot store, as far as the caller may know.

A plus before a column keeps SQLite from choosing an index for it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from operator import add
from typing import Any, Literal, NamedTuple, get_args

from wakelog.access import Caller
from wakelog.log.rows import dollars
from wakelog.log.stats import totals
from wakelog.model.times import to_millis
from wakelog.query.periods import END_OF_TIME
from wakelog.query.tree import IS_ARCHIVED, IS_RESTRICTED, Since, all_of, negate
from wakelog.storage.reader import Reader
from wakelog.storage.schema.log import AMOUNTS

Split = Literal["agent", "team", "model"]
Work = Literal["task", "run"]

SPLITS: tuple[Split, ...] = get_args(Split)

# Past this, walking a whole index that is in order beats sorting the range.
_LONG_RANGE = timedelta(days=10)
_SUMS = ", ".join(f"CAST(sum({name}) AS bigint)" for name in AMOUNTS)


class Share(NamedTuple):
    """`key` is None for usage that names no agent, team or model. `unpriced` counts events."""

    key: str | None
    cost: Decimal
    tokens: int
    unpriced: int


class Dear(NamedTuple):
    """A task or a run, with one of the agents that paid for it."""

    share: Share
    title: str | None
    agent: str | None
    agents: int


def shares(
    reader: Reader, caller: Caller, since: datetime, splits: Sequence[Split] = SPLITS
) -> dict[Split, list[Share]]:
    """For each split, every key that has usage, the dearest first."""
    caller.require("log")
    if caller.agents is None:
        return {split: _ranked(_from_rollups(reader, since, split)) for split in splits}
    # Rollups know one dimension at a time, so they cannot give the teams or models of some agents.
    where, parameters = _visible(reader, caller)
    labels = ", ".join(splits)
    rows = reader.sql(
        f"SELECT {labels}, {_SUMS} FROM charges WHERE {where} AND time >= ? GROUP BY {labels}",
        [*parameters, to_millis(since)],
    )
    return {split: _ranked(_added(rows, column)) for column, split in enumerate(splits)}


def over_time(
    reader: Reader, caller: Caller, starts: Sequence[datetime], split: Split, keys: Sequence[str]
) -> list[list[Decimal]]:
    """For the stretch from each start to the next, the cost of each key and then that of all the rest."""
    caller.require("log")
    where, parameters = _visible(reader, caller)
    filters = [f"FILTER (WHERE {split} = ?)"] * len(keys) + [""]
    sums = ", ".join(f"sum(cost_micros) {only}" for only in filters)
    # One short scan a stretch, because grouping would sort every row. Millionths are enough to draw.
    statement = f"SELECT {sums} FROM charges WHERE {where} AND time >= ? AND time < ?"
    edges, found = [*map(to_millis, starts), END_OF_TIME], []
    for start, end in pairwise(edges):
        *named, total = (
            int(micros or 0) for micros in reader.sql(statement, [*keys, *parameters, start, end])[0]
        )
        found.append([Decimal(micros).scaleb(-6) for micros in (*named, total - sum(named))])
    return found


def dearest(reader: Reader, caller: Caller, since: datetime, work: Work, limit: int) -> list[Dear]:
    caller.require("log")
    where, parameters = _visible(reader, caller)
    where, parameters = f"{where} AND time >= ?", [*parameters, to_millis(since)]
    by_work = "charges" if reader.postgres else f"charges INDEXED BY charges_by_{work}"
    source, grouped = by_work, str(work)
    if not reader.postgres and reader.now - since <= _LONG_RANGE:
        source, grouped = "charges", f"+{work}"
    ranking = reader.sql(
        f"SELECT {work} FROM {source} WHERE {where} AND {grouped} IS NOT NULL"
        f" GROUP BY {grouped} ORDER BY sum(cost_micros) DESC LIMIT {limit}",
        parameters,
    )
    rows = reader.sql_among(
        f"SELECT {work}, min(task), min(agent), count(DISTINCT agent), {_SUMS}"
        f" FROM {by_work} WHERE {where} AND {work} {{among}} GROUP BY 1",
        parameters,
        [key for (key,) in ranking],
    )
    titled = "SELECT task, title FROM task_titles WHERE company = ? AND task {among}"
    titles = {
        task: title.decode()
        for task, title in reader.sql_among(titled, [reader.company], {row[1] for row in rows if row[1]})
    }
    found = [
        Dear(_share(key, sums), titles.get(task), agent, agents) for key, task, agent, agents, *sums in rows
    ]
    return sorted(
        (dear for dear in found if dear.share.cost), key=lambda dear: (-dear.share.cost, dear.share.key)
    )


def _visible(reader: Reader, caller: Caller) -> tuple[str, list[Any]]:
    if caller.agents is None:
        return "company = ?", [reader.company]
    if reader.postgres:
        return "company = ? AND agent = ANY(?)", [reader.company, list(caller.agents)]
    return f"company = ? AND +agent IN ({', '.join('?' * len(caller.agents))})", [
        reader.company,
        *caller.agents,
    ]


def _from_rollups(reader: Reader, since: datetime, split: Split) -> Iterable[Share]:
    query = all_of([Since(to_millis(since)), negate(IS_ARCHIVED), negate(IS_RESTRICTED)])
    return (Share(one.key, one.cost_usd, one.tokens, one.unpriced) for one in totals(reader, query, by=split))


def _added(rows: Iterable[Sequence[Any]], column: int) -> Iterable[Share]:
    sums: defaultdict[str | None, list[int]] = defaultdict(lambda: [0] * len(AMOUNTS))
    for row in rows:
        sums[row[column]][:] = map(add, sums[row[column]], row[-len(AMOUNTS) :])
    return (_share(key, amounts) for key, amounts in sums.items())


def _share(key: str | None, amounts: Sequence[int]) -> Share:
    tokens, micros, picos, unpriced = amounts
    return Share(key, dollars(micros, picos), tokens, unpriced)


def _ranked(found: Iterable[Share]) -> list[Share]:
    used = (share for share in found if share.cost or share.tokens or share.unpriced)
    return sorted(used, key=lambda share: (-share.cost, -share.tokens, share.key or ""))
