"""A report's pages: the summary, then the events in a table."""

from collections.abc import Iterator
from datetime import tzinfo
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from wakelog.exports.content import Content, Item
from wakelog.exports.pdf import styles
from wakelog.exports.pdf.sheet import Sheet, Style
from wakelog.exports.pdf.styles import ASIDE, BOTTOM, CELL, COLUMN, HEADING, LEFT, RIGHT, TEXT, TOP
from wakelog.exports.pdf.summary import draw_summary, facts


class Column(NamedTuple):
    heading: str
    left: float
    width: float


_COLUMNS = [
    Column("Time", LEFT, 56),
    Column("Event", LEFT + 60, 102),
    Column("By", LEFT + 168, 84),
    Column("Details and id", LEFT + 258, RIGHT - LEFT - 258),
]
_PADDING = 3

_Line = tuple[str, Style]


def lay_out(content: Content) -> bytes:
    texts = (field for item in content.items for field in item if isinstance(field, str))
    with TemporaryDirectory() as folder:
        sheet = Sheet(chain(facts(content).values(), texts), Path(folder))
        sheet.set_title(f"Activity report: {content.company}")
        sheet.set_author(content.author)
        sheet.set_creator("Wakelog")
        sheet.set_creation_date(content.made)
        sheet.add_page()
        sheet.set_draw_color(*styles.RULE)
        sheet.set_line_width(0.5)
        _draw_events(sheet, content, draw_summary(sheet, content) + 18)
        _draw_footers(sheet, content)
        return bytes(sheet.output())


def _draw_events(sheet: Sheet, content: Content, y: float) -> None:
    if not content.items:
        sheet.put(LEFT, y, "No events match this query.", TEXT)
        return
    sheet.put(LEFT, y, "Events, newest first", HEADING)
    y = _draw_headings(sheet, y + HEADING.leading + 6)
    for item in content.items:
        cells = list(_cells(sheet, item, content.zone))
        if y + max(sum(style.leading for _, style in cell) for cell in cells) + _PADDING > BOTTOM:
            sheet.add_page()
            y = _draw_headings(sheet, TOP)
        y = _draw_row(sheet, cells, y)
        # Only a row that is taller than a page has lines left.
        while any(cells):
            sheet.add_page()
            y = _draw_row(sheet, cells, _draw_headings(sheet, TOP))


def _cells(sheet: Sheet, item: Item, zone: tzinfo) -> Iterator[list[_Line]]:
    local = item.time.astimezone(zone)
    paragraphs = [
        [(f"{local:%Y-%m-%d}", CELL), (f"{local:%H:%M:%S %Z}", ASIDE)],
        [(item.type, CELL), (item.status, CELL)],
        [(item.actor, CELL), (item.agent, ASIDE)],
        [(item.task, CELL), (item.note, CELL), (item.payload, ASIDE), (item.reference, ASIDE)],
    ]
    for column, texts in zip(_COLUMNS, paragraphs, strict=True):
        yield [
            (line, style) for text, style in texts if text for line in sheet.wrap(text, style, column.width)
        ]


def _draw_headings(sheet: Sheet, y: float) -> float:
    return _draw_row(sheet, [[(column.heading, COLUMN)] for column in _COLUMNS], y)


def _draw_row(sheet: Sheet, cells: list[list[_Line]], top: float) -> float:
    """Takes from `cells` the lines that fit on this page."""
    bottom = top
    for column, lines in zip(_COLUMNS, cells, strict=True):
        y = top + _PADDING
        while lines and y < BOTTOM:
            line, style = lines.pop(0)
            sheet.put(column.left, y, line, style)
            y += style.leading
        bottom = max(bottom, y + _PADDING)
    sheet.line(LEFT, bottom, RIGHT, bottom)
    return bottom


def _draw_footers(sheet: Sheet, content: Content) -> None:
    """Last, when the number of pages is known."""
    company = next(sheet.wrap(content.company, ASIDE, 260), "")
    for number in range(1, sheet.pages_count + 1):
        sheet.turn_to(number)
        place = f"Times in {content.zone} · Page {number:,} of {sheet.pages_count:,}"
        sheet.put(LEFT, BOTTOM + 18, company, ASIDE)
        sheet.put(RIGHT - sheet.measure(place, ASIDE), BOTTOM + 18, place, ASIDE)
