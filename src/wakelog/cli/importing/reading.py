"""A file's events, ready to send, and its faults."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path
from typing import Any

import msgspec

from wakelog.cli.importing import exported, json_rows
from wakelog.cli.importing.columns import field_for, is_quantity
from wakelog.cli.importing.conventions import Convention, DateOrder, DecimalMark
from wakelog.cli.importing.dates import Dates, order_shown_by
from wakelog.cli.importing.fields import Fields, by_field, decode
from wakelog.cli.importing.identity import Identities
from wakelog.cli.importing.numbers import mark_shown_by
from wakelog.cli.importing.rows import Fault, Ready, Row, Unreadable, quoted
from wakelog.cli.importing.source import Source, open_source
from wakelog.cli.importing.table_rows import find_header, table_rows
from wakelog.cli.terminal import count
from wakelog.log.checks import Exported
from wakelog.model import limits
from wakelog.model.events import encode
from wakelog.model.problems import BadInput

_decode_clean = msgspec.json.Decoder(Exported).decode


@dataclass(frozen=True)
class Spelling:
    """What the person has said about the file."""

    encoding: str | None = None
    zone: tzinfo | None = None
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None


class Reader:
    def __init__(self, path: Path, spelling: Spelling) -> None:
        self._path = path
        self._spelling = spelling
        self._source: Source | None = None
        self._delimiter: str | None = None
        self._dates = Dates(spelling.zone, Convention(spelling.date_order, self._date_orders))
        self._fields = Fields(self._dates, Convention(spelling.decimal_mark, self._decimal_marks))

    def __iter__(self) -> Iterator[Ready | Fault]:
        with open_source(self._path, self._spelling.encoding) as self._source, closing(Identities()) as ids:
            for row in self._rows(self._source):
                yield row if isinstance(row, Fault) else self._event(row, ids)

    @property
    def agent_names(self) -> dict[str, str]:
        return self._fields.agent_names

    def position(self) -> int:
        return self._source.position() if self._source else 0

    def assumptions(self) -> Iterator[str]:
        if self._dates.taken_as_utc:
            yield f"{count(self._dates.taken_as_utc, 'time')} had no zone: read as UTC, as no --tz was given."
        if self._fields.put_in_payload:
            yield f"Columns kept in the payload: {', '.join(self._fields.put_in_payload)}."

    def _rows(self, source: Source) -> Iterator[Row | Fault]:
        if json_rows.is_document(source.head):
            return json_rows.document_rows(source.chunks())
        if not json_rows.is_lines(source.head):
            if header := find_header(source.head):
                self._delimiter = header.delimiter
                return table_rows(source.lines(), header)
            if source.head.strip() and '\n{"' not in source.head:
                raise BadInput(
                    f"{self._path} is neither JSON objects nor a table with a `type` column. "
                    "If it is a workbook, save it as CSV."
                )
        return json_rows.line_rows(source.lines())

    def _event(self, row: Row, ids: Identities) -> Ready | Fault:
        try:
            if isinstance(row.content, str):
                json = row.content.encode()
                if _is_clean(json):
                    return Ready(row.line, json)
            values = _values(row)
            typed_by_hand = isinstance(row.content, dict)
            if typed_by_hand and exported.is_exported(values):
                values = exported.as_stored(values)
                typed_by_hand = not all(map(field_for, values))
            fields = self._fields.of(values, from_table=typed_by_hand)
            if "type" not in fields:
                raise Unreadable("This row has no type, such as task.completed.")
            report = msgspec.convert(fields, Exported)
            report.id = report.id or ids.next_for(report)
            return Ready(row.line, encode(report), abridged="assistant_id" in values)
        except UnicodeError:
            advice = "Save the file as UTF-8, or name its encoding, as in --encoding cp1252."
            return Fault(row.line, f"This row is not {self._spelling.encoding or 'UTF-8'} text. {advice}")
        except RecursionError:
            return Fault(row.line, f"This row is nested more than {limits.EVENT_DEPTH} deep.")
        except (Unreadable, msgspec.ValidationError) as error:
            return Fault(row.line, str(error).replace("`$.", "`").rstrip(".") + ".")
        except msgspec.DecodeError as error:
            return Fault(row.line, _explain_malformed(str(error), str(row.content)))

    def _date_orders(self) -> Iterator[DateOrder | None]:
        return map(order_shown_by, self._cells_of(lambda field: field in ("time", "date")))

    def _decimal_marks(self) -> Iterator[DecimalMark | None]:
        marks = set(map(mark_shown_by, self._cells_of(is_quantity))) - {None}
        # A spreadsheet that writes decimal commas separates its cells with something else.
        return iter(marks or ([DecimalMark.POINT] if self._delimiter in (",", None) else []))

    def _cells_of(self, wanted: Callable[[str], bool]) -> Iterator[str]:
        """A second pass, which a pipe cannot give."""
        if not self._path.is_file():
            return
        with open_source(self._path, self._spelling.encoding) as source:
            for row in self._rows(source):
                try:
                    named = by_field(_values(row), from_table=True) if isinstance(row, Row) else {}
                except (ValueError, RecursionError):
                    continue
                yield from (str(cell) for field, (_, cell) in named.items() if wanted(field))


def _is_clean(json: bytes) -> bool:
    try:
        event = _decode_clean(json)
    except msgspec.DecodeError:
        return False
    return event.id is not None and event.type.islower()


def _explain_malformed(message: str, text: str) -> str:
    place = re.search(r" \(byte (\d+)\)", message)
    if place is None:
        return f"This JSON is incomplete ({message})."
    # Only a bare word such as NaN is shown: more could be part of a secret.
    word = re.match(rb"[A-Za-z]{1,9}\b|.?", text.encode()[int(place[1]) :])
    found = word[0].decode(errors="replace") if word else ""
    return f"{message[: place.start()]}, at {quoted(found)} (byte {place[1]} of the row)."


def _values(row: Row) -> dict[str, Any]:
    values = decode(row.content) if isinstance(row.content, str) else row.content
    if not isinstance(values, dict):
        raise Unreadable("An event is a JSON object, in braces.")
    return values
