"""Lists and records: a table for a person, JSON Lines for a program."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from itertools import chain, islice
from shutil import get_terminal_size
from typing import Any, TypeVar

import typer

from wakelog.cli.terminal import on_terminal, remark, safe, safe_json, width
from wakelog.model.events import encode

T = TypeVar("T")

GAP = "  "
ROWS_MEASURED = 200
WIDEST_COLUMN = 40
NARROWEST_LAST_COLUMN = 20

STATUS_COLOURS = {
    word: colour
    for colour, words in {
        "green": "completed done approved running",
        "yellow": "waiting pending requested paused soft_breach expired",
        "red": "failed error denied killed hard_breach catastrophic_breach",
    }.items()
    for word in words.split()
}


def print_json(item: object) -> None:
    # Bytes, because JSON is UTF-8 whatever the locale says.
    sys.stdout.buffer.write(safe_json(encode(item).decode()).encode() + b"\n")


def print_list(
    items: Iterable[T],
    columns: Mapping[str, Callable[[T], object]],
    *,
    as_json: bool = False,
    empty: str = "Nothing to show.",
) -> None:
    """Prints as the items arrive, so a list of any length takes no memory."""
    if as_json or not on_terminal():
        for item in items:
            print_json(item)
        sys.stdout.flush()
        return
    rows = (cells(item, columns) for item in items)
    first = list(islice(rows, ROWS_MEASURED))
    if not first:
        remark(empty)
        return
    table = Table.fitting([list(columns), *first])
    table.print_heading(list(columns))
    for row in chain(first, rows):
        table.print_row(row)


def print_record(record: Mapping[str, Any], *, as_json: bool = False) -> None:
    if as_json or not on_terminal():
        print_json(record)
        sys.stdout.flush()
        return
    shown = {safe(name): _cell(value) for name, value in record.items() if value not in (None, [], {})}
    longest = max(map(len, shown), default=0)
    for name, value in shown.items():
        typer.echo(typer.style(name.ljust(longest), dim=True) + GAP + value)


def cells(item: T, columns: Mapping[str, Callable[[T], object]]) -> list[str]:
    return [_cell(value_of(item)) for value_of in columns.values()]


def field(name: str) -> Callable[[Mapping[str, Any]], object]:
    return lambda record: record.get(name)


def time_field(name: str) -> Callable[[Mapping[str, Any]], object]:
    return lambda record: local_time(record.get(name))


def local_time(moment: str | None) -> str | None:
    return moment and datetime.fromisoformat(moment).astimezone().strftime("%Y-%m-%d %H:%M:%S")


def _cell(value: object) -> str:
    if isinstance(value, dict | list):
        return safe(encode(value).decode())
    return "" if value is None else safe(value)


class Table:
    """Aligned columns. The last takes the rest of the line and is the only one that is ever shortened."""

    def __init__(self, widths: Sequence[int]) -> None:
        self._widths = widths

    @classmethod
    def fitting(cls, rows: Sequence[Sequence[str]]) -> "Table":
        widths = [min(max(map(width, column)), WIDEST_COLUMN) for column in zip(*rows, strict=True)]
        return cls(widths[:-1])

    def print_heading(self, names: Sequence[str]) -> None:
        padded = [name.upper().ljust(room) for name, room in zip(names, [*self._widths, 0], strict=True)]
        typer.secho(GAP.join(padded), bold=True)

    def print_row(self, row: Sequence[str]) -> None:
        line, used = "", 0
        for cell, room in zip(row, self._widths, strict=False):
            line += _coloured(cell) + " " * (room - width(cell)) + GAP
            used += max(room, width(cell)) + len(GAP)
        room = max(get_terminal_size().columns - used, NARROWEST_LAST_COLUMN)
        typer.echo((line + _coloured(_shortened(row[-1], room))).rstrip())


def _coloured(cell: str) -> str:
    colour = STATUS_COLOURS.get(cell.rpartition(".")[2])
    return typer.style(cell, fg=colour) if colour else cell


def _shortened(text: str, room: int) -> str:
    if width(text) <= room:
        return text
    text = text[: room - 1]
    while width(text) >= room:
        text = text[:-1]
    return text + "…"
