"""The geometry of a stacked bar chart, which the `ui.bar_chart` macro draws as SVG."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import cycle
from typing import NamedTuple

from wakelog.web.formats import Number, number

PALETTE = ("accent", "teal", "warn", "violet", "info", "good", "bad", "neutral")
ROUND_TOPS = (1, 2, 3, 4, 6, 8, 10)
MOST_TICKS = 8
BAR_SHARE = 0.76
LEAST_HEIGHT = 1.5


@dataclass(frozen=True)
class Bar:
    """`values` holds an amount for each series. `label` heads the tooltip; `tick` replaces it on the axis."""

    label: str
    values: Mapping[str, Number]
    href: str | None = None
    tick: str | None = None


class Part(NamedTuple):
    tone: str
    left: float
    width: float
    top: float
    height: float


class Column(NamedTuple):
    title: str
    href: str | None
    left: float
    width: float
    parts: list[Part]


@dataclass(frozen=True)
class BarChart:
    """`show` words an amount. A series that `tones` does not name takes the next colour of the palette."""

    bars: Sequence[Bar]
    show: Callable[[Number], str] = number
    tones: Mapping[str, str] | None = None

    @cached_property
    def series(self) -> dict[str, str]:
        names = dict.fromkeys(name for bar in self.bars for name in bar.values)
        return dict(zip(names, cycle(PALETTE), strict=False)) | dict(self.tones or {})

    @cached_property
    def top(self) -> Decimal:
        """A round amount at or above the tallest bar. Where amounts are counts, half of it is whole."""
        totals = [sum(bar.values.values()) for bar in self.bars]
        tallest = Decimal(str(max(totals, default=0) or 2))
        counting = all(isinstance(total, int) for total in totals)
        tops = (Decimal(step).scaleb(tallest.adjusted()) for step in ROUND_TOPS)
        return next(top for top in tops if top >= tallest and not (counting and top % 2))

    @property
    def scale(self) -> list[str]:
        return [self.show(amount) for amount in (self.top, self.top / 2, 0)]

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Labels for the axis, at percentages of its length. A bar whose `tick` is empty gets none."""
        ticks = [
            (round((index + 0.5) * 100 / len(self.bars), 3), bar.tick or bar.label)
            for index, bar in enumerate(self.bars)
            if bar.tick != ""
        ]
        return ticks[:: math.ceil(len(ticks) / MOST_TICKS) or 1]

    def columns(self, height: int) -> Iterator[Column]:
        for index, bar in enumerate(self.bars):
            width = 100 / len(self.bars)
            amounts = {name: bar.values[name] for name in self.series if bar.values.get(name)}
            title = "\n".join([bar.label, *(f"{name}: {self.show(n)}" for name, n in amounts.items())])
            parts = list(self._stack(amounts, index * width, width, height))
            yield Column(title, bar.href, round(index * width, 3), round(width, 3), parts)

    def _stack(self, amounts: Mapping[str, Number], left: float, width: float, height: int) -> Iterator[Part]:
        across = round(left + width * (1 - BAR_SHARE) / 2, 3), round(width * BAR_SHARE, 3)
        top = float(height)
        for name, amount in amounts.items():
            tall = max(LEAST_HEIGHT, float(amount) / float(self.top) * height)
            top -= tall
            yield Part(self.series[name], *across, round(top, 1), round(tall, 1))
