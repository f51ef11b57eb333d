"""What the Spend page shows: its ranges, its chart, and the query behind each figure."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal
from typing import Literal, NamedTuple

from wakelog.access import Caller
from wakelog.fleet.money import spend
from wakelog.fleet.money.spend import Share, Split
from wakelog.log.scope import visible_to
from wakelog.model import limits
from wakelog.model.times import to_millis
from wakelog.query.moments import start_of
from wakelog.query.tree import Since, all_of
from wakelog.storage.archive.catalog import may_reach
from wakelog.storage.reader import Reader
from wakelog.web.charts import PALETTE, Bar, BarChart
from wakelog.web.explorer.queries import term
from wakelog.web.formats import money
from wakelog.web.naming import agent_names, team_names
from wakelog.web.rendering import url

Range = Literal["24h", "7d", "30d", "90d", "month"]

RANGES: dict[Range, str] = {
    "24h": "24 hours",
    "7d": "7 days",
    "30d": "30 days",
    "90d": "90 days",
    "month": "This month",
}
MOST_SERIES = 6
REST = "Other"


@dataclass(frozen=True)
class Span:
    """Whole hours or days in the viewer's zone. The last is the one that is running."""

    starts: list[datetime]
    hourly: bool

    @classmethod
    def of(cls, chosen: Range, now: datetime, zone: tzinfo) -> "Span":
        local = now.astimezone(zone)
        if chosen == "24h":
            # Stepped in UTC, because local times repeat when the clocks go back.
            hour = local.replace(minute=0, second=0, microsecond=0).astimezone(UTC)
            return cls([(hour - timedelta(hours=ago)).astimezone(zone) for ago in range(23, -1, -1)], True)
        days = local.day if chosen == "month" else int(chosen.removesuffix("d"))
        return cls([start_of(local.date() - timedelta(ago), zone) for ago in range(days - 1, -1, -1)], False)

    @property
    def since(self) -> datetime:
        return self.starts[0]

    def events(self, *terms: str, bar: int | None = None) -> str:
        """The address of the events behind a figure of the whole span, or of one bar."""
        bounds = self.starts[:1] if bar is None else self.starts[bar : bar + 2]
        times = (
            f"{name}:{moment.isoformat(timespec='minutes').replace('+00:00', 'Z')}"
            for name, moment in zip(("since", "until"), bounds, strict=False)
        )
        flags = [] if "is:unpriced" in terms else ["is:usage"]
        return url("/activity", q=" ".join([*flags, *terms, *times]))


class Line(NamedTuple):
    """A share, ready to show. `term` is None where no query can single out its events."""

    name: str
    share: Share
    term: str | None


class Overview(NamedTuple):
    total: Share
    lines: dict[Split, list[Line]]
    chart: BarChart
    partly_archived: bool


def overview(reader: Reader, caller: Caller, span: Span, split: Split) -> Overview:
    found = spend.shares(reader, caller, span.since)
    lines = {name: lines_of(reader, name, shares) for name, shares in found.items()}
    every = found["model"]
    cost = sum((share.cost for share in every), Decimal(0))
    total = Share(None, cost, sum(share.tokens for share in every), sum(share.unpriced for share in every))
    archived = may_reach(reader, all_of([Since(to_millis(span.since)), visible_to(caller)]))
    return Overview(total, lines, _chart(reader, caller, span, split, lines[split]), archived)


def lines_of(reader: Reader, split: Split, shares: Sequence[Share]) -> list[Line]:
    keys = [share.key for share in shares if share.key is not None]
    names = {"agent": agent_names, "team": team_names}[split](reader, keys) if split != "model" else {}
    return [
        Line(f"No {split}", share, _none_of(split, keys))
        if share.key is None
        else Line(names.get(share.key, share.key), share, term(split, share.key))
        for share in shares
    ]


def _none_of(split: Split, keys: list[str]) -> str | None:
    others = f"-{term(split, *keys)}" if keys else ""
    fits = len(keys) < limits.QUERY_TERMS // 2 and len(others.encode()) < limits.QUERY_BYTES // 2
    return others if fits else None


def _chart(reader: Reader, caller: Caller, span: Span, split: Split, lines: list[Line]) -> BarChart:
    drawn = [(line.share.key, line.name) for line in lines if line.share.key and line.share.cost][
        :MOST_SERIES
    ]
    taken = [name for _, name in drawn] + [REST]
    names = [name if taken.count(name) == 1 else f"{name} ({key})" for key, name in drawn]
    costs = spend.over_time(reader, caller, span.starts, split, [key for key, _ in drawn])
    if any(bar[-1] for bar in costs):
        names.append(REST)
    bars = []
    for index, (start, amounts) in enumerate(zip(span.starts, costs, strict=True)):
        day, hour = f"{start:%b} {start.day}", f"{start:%H:%M}"
        label = f"{f'{day}, {hour}' if span.hourly else day}: {money(sum(amounts))}"
        values = dict(zip(names, amounts, strict=False))
        bars.append(Bar(label, values, span.events(bar=index), hour if span.hourly else day))
    tones = dict(zip(names, PALETTE, strict=False))
    return BarChart(bars, show=money, tones=tones | ({REST: "neutral"} if REST in tones else {}))
