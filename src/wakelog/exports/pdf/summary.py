"""The head of a report: what it covers, its totals and its chart."""

import math
from collections import Counter
from datetime import datetime, tzinfo
from decimal import Decimal

from wakelog.exports.content import Content, dollars
from wakelog.exports.pdf import styles
from wakelog.exports.pdf.histogram import histogram
from wakelog.exports.pdf.sheet import Sheet
from wakelog.exports.pdf.styles import ASIDE, FIGURE, HEADING, LABEL, LEFT, RIGHT, TEXT, TITLE, WIDTH
from wakelog.model.times import from_millis
from wakelog.query.periods import END_OF_TIME

_LABEL_WIDTH = 76
_CHART_HEIGHT = 70
_WIDEST_BAR = 36
_MOST_TICKS = 6
_MOST_CATEGORIES = 12


def facts(content: Content) -> dict[str, str]:
    times = [item.time for item in content.items]
    categories = Counter(item.type.partition(".")[0] for item in content.items).most_common()
    others = sum(count for _, count in categories[_MOST_CATEGORIES:])
    counts = categories[:_MOST_CATEGORIES] + ([("others", others)] if others else [])
    return {
        "Company": content.company,
        "Query": content.q.strip() or "Everything",
        "Period": _period(content),
        "Time zone": str(content.zone),
        "Events from": " to ".join(_moment(end(times), content.zone) for end in (min, max) if times),
        "Categories": " · ".join(f"{name} {count:,}" for name, count in counts),
        "Made by": f"{content.author}, {_moment(content.made, content.zone)}",
    }


def draw_summary(sheet: Sheet, content: Content) -> float:
    """Gives the height on the page at which it ends."""
    sheet.put(LEFT, styles.TOP, "Activity report", TITLE)
    y = styles.TOP + TITLE.leading + 10
    for label, text in facts(content).items():
        for number, line in enumerate(sheet.wrap(text, TEXT, WIDTH - _LABEL_WIDTH)):
            y = _room_for(sheet, y, TEXT.leading)
            if number == 0:
                sheet.put(LEFT, y := y + 3, label, LABEL)
            sheet.put(LEFT + _LABEL_WIDTH, y, line, TEXT)
            y += TEXT.leading
    y = _draw_totals(sheet, content, _room_for(sheet, y + 16, 240))
    return _draw_chart(sheet, content, y + 18) if content.items else y


def _room_for(sheet: Sheet, y: float, height: float) -> float:
    if y + height <= styles.BOTTOM:
        return y
    sheet.add_page()
    return styles.TOP


def _draw_totals(sheet: Sheet, content: Content, y: float) -> float:
    usages = [item.usage for item in content.items if item.usage]
    unpriced = sum(usage.cost_usd is None for usage in usages)
    cost = sum((usage.cost_usd for usage in usages if usage.cost_usd), Decimal())
    figures = {
        "Events": f"{len(content.items):,}",
        "Audit entries": f"{sum(item.audited for item in content.items):,}",
        "Tokens": f"{sum(usage.tokens for usage in usages):,}",
        f"Cost, with {unpriced:,} unpriced" if unpriced else "Cost": dollars(
            round(cost, 2 if cost >= 1 else 6)
        ),
    }
    gap, height = 8, 44
    width = (WIDTH + gap) / len(figures)
    sheet.set_fill_color(*styles.PANEL)
    for place, (label, figure) in enumerate(figures.items()):
        x = LEFT + place * width
        sheet.rect(x, y, width - gap, height, "F", round_corners=True, corner_radius=4)
        sheet.put(x + 9, y + 6, label, LABEL._replace(size=8))
        sheet.put(x + 9, y + 20, figure, FIGURE if len(figure) < 15 else TEXT)
    return y + height


def _draw_chart(sheet: Sheet, content: Content, y: float) -> float:
    unit, bars = histogram([item.time for item in content.items], content.zone)
    tallest = max(count for _, count in bars)
    sheet.put(LEFT, y, f"Events by {unit}", HEADING)
    top = y + HEADING.leading + 10
    base, left = top + _CHART_HEIGHT, LEFT + 28
    for level, count in ((top, tallest), (base, 0)):
        sheet.line(left, level, RIGHT, level)
        sheet.put(left - 5 - sheet.measure(f"{count:,}", ASIDE), level - 4, f"{count:,}", ASIDE)
    slot = (RIGHT - left) / len(bars)
    width = min(slot * 0.76, _WIDEST_BAR)
    sheet.set_fill_color(*styles.ACCENT)
    for place, (label, count) in enumerate(bars):
        middle = left + (place + 0.5) * slot
        if count:
            height = max(1, count / tallest * _CHART_HEIGHT)
            sheet.rect(middle - width / 2, base - height, width, height, "F")
        if place % math.ceil(len(bars) / _MOST_TICKS) == 0:
            length = sheet.measure(label, ASIDE)
            sheet.line(middle, base, middle, base + 3)
            sheet.put(min(max(LEFT, middle - length / 2), RIGHT - length), base + 4, label, ASIDE)
    return base + 4 + ASIDE.leading


def _period(content: Content) -> str:
    if content.period is None:
        return "None: the query can match nothing"
    start, end = content.period
    since = f"from {_moment(from_millis(start), content.zone)}" if start else ""
    until = f"until {_moment(from_millis(end), content.zone)}" if end < END_OF_TIME else ""
    words = f"{since} {until}".strip() or "all time"
    return words[0].upper() + words[1:]


def _moment(time: datetime, zone: tzinfo) -> str:
    return f"{time.astimezone(zone):%Y-%m-%d %H:%M:%S %Z}"
