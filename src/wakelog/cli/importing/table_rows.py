"""CSV and TSV: finds the header, which also tells the delimiter, and gives each row's cells by heading."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from wakelog.cli.importing.columns import field_for
from wakelog.cli.importing.rows import LONGEST_ROW, TOO_LONG, Fault, Row, quoted
from wakelog.model.problems import BadInput

DELIMITERS = ",\t;|"
HEADER_WITHIN = 50


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def find_header(head: str) -> Header | None:
    """Of the first lines that name a type column, the one that names the most fields."""
    candidates = []
    for number, line in enumerate(islice(io.StringIO(head, newline=""), HEADER_WITHIN), 1):
        for delimiter in DELIMITERS:
            names = [
                name.strip()
                for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            ]
            fields = {field_for(name) for name in names} - {None}
            if "type" in fields or "event_type" in fields:
                candidates.append((len(fields), Header(number, delimiter, names)))
    return max(candidates, key=lambda candidate: candidate[0])[1] if candidates else None


def table_rows(lines: Iterable[str], header: Header) -> Iterator[Row | Fault]:
    names = [name or f"column {position}" for position, name in enumerate(header.names, 1)]
    _refuse_repeated_names(names, header.line)
    csv.field_size_limit(LONGEST_ROW - 1)
    reader = csv.reader(
        islice(lines, header.line, None), delimiter=header.delimiter, skipinitialspace=True, strict=True
    )
    while True:
        line = header.line + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield Fault(line, _explain(error, line, header.line + reader.line_num))
            continue
        if _holds_no_event(cells, header):
            continue
        if any(cell.strip() for cell in cells[len(names) :]):
            advice = f"Put quotes around a value that holds {header.delimiter!r}."
            yield Fault(line, f"This row has {len(cells)} cells and the header {len(names)}. {advice}")
        else:
            yield Row(line, {name: cell for name, cell in zip_longest(names, cells) if cell and cell.strip()})


def _holds_no_event(cells: list[str], header: Header) -> bool:
    """A blank row, a rule, a comment, or the header again, as in files that were joined."""
    filled = [text for cell in cells if (text := cell.strip(" \t\r\n\xa0\ufeff\x1a"))]
    if len(filled) == 1 and cells[0].startswith(("#", "```")):
        return True
    return all(re.fullmatch(r"[-=:]{3,}", text) for text in filled) or filled == list(
        filter(None, header.names)
    )


def _refuse_repeated_names(names: list[str], line: int) -> None:
    for position, name in enumerate(names):
        if name in names[:position]:
            raise BadInput(f"line {line}: Two columns are named {quoted(name)}. Rename or remove one.")


def _explain(error: csv.Error, first: int, last: int) -> str:
    cause = TOO_LONG if "field limit" in str(error) else "A quote in this row is not closed, or not doubled."
    return cause if first == last else f"{cause} Lines {first} to {last} were not read."
