"""Events as CSV that Excel opens as it stands, and in which no cell is a formula."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, tzinfo
from functools import lru_cache
from typing import Any

from wakelog.log.rows import decode_event
from wakelog.model import limits
from wakelog.model.events import Event, Usage, encode

LONGEST_CELL = 32_767
"""Excel's, in UTF-16 units. It spills the rest of a longer one over the rows below."""
MOST_PAYLOAD_COLUMNS = 40
COLUMNS = (
    "id,time,local_time,zone,type,category,status,actor_kind,actor_id,subject_kind,subject_id,agent,team,"
    "task,task_title,run,trigger,wake_cycle,conversation,note,model,input_tokens,cached_tokens,output_tokens,"
    "cost_usd,seq,received,reporter,audit,sensitive,archived,imported,erased,payload"
)
CUT = " [cut to fit a cell: the whole text is in the JSONL export]"

# Quotes in front count too, so that the guard's own can always be told from the text's.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
_FLAGS = ("false", "true")
_NO_USAGE = ",,,,"


class Spreadsheet:
    """Beside the whole payload, the paths that are commonest in the `sample` get columns of their own."""

    def __init__(self, sample: list[bytes], zone: tzinfo) -> None:
        paths = Counter(path for json in sample for path, _ in _flattened(decode_event(json).payload or {}))
        short = [path for path, _ in paths.most_common() if len(path) <= limits.NAME_LENGTH]
        self._places = {path: place for place, path in enumerate(sorted(short[:MOST_PAYLOAD_COLUMNS]))}
        self._zone, self._zone_name = zone, str(zone)
        self._local_minute = lru_cache(maxsize=64)(self._minute_in_zone)
        self._label = lru_cache(maxsize=4096)(_text)

    @property
    def heading(self) -> bytes:
        names = ",".join([COLUMNS, *(_text(f"payload.{path}") for path in self._places)])
        # Without the mark, Excel reads the file in the machine's own code page.
        return codecs.BOM_UTF8 + _as_bytes(f"{names}\r\n")

    def rows(self, jsons: list[bytes]) -> bytes:
        return _as_bytes("".join(map(self._row, map(decode_event, jsons))))

    def _row(self, event: Event) -> str:
        """Written out by hand, because the `csv` module would take longer than all the rest of an export."""
        label, time = self._label, event.time
        return (
            f"{_text(event.id)},{time},{self._local_minute(time[:16])}{time[16:19]},{self._zone_name},"
            f"{event.type},{event.category},{label(event.status)},{event.actor.kind},{label(event.actor.id)},"
            f"{label(event.subject.kind)},{label(event.subject.id)},{label(event.agent)},{label(event.team)},"
            f"{label(event.task)},{_text(event.task_title)},{label(event.run)},{label(event.trigger)},"
            f"{_number(event.wake_cycle)},{label(event.conversation)},{_text(event.note)},"
            f"{_usage(event.usage) if event.usage else _NO_USAGE},{event.seq},{event.received},"
            f"{label(event.reporter)},{_number(event.audit)},{_FLAGS[event.sensitive]},"
            f"{_FLAGS[event.archived]},{_FLAGS[event.imported]},{_FLAGS[event.erased]},"
            f"{self._payload(event.payload)}\r\n"
        )

    def _payload(self, payload: dict[str, Any] | None) -> str:
        if payload is None:
            return "," * len(self._places)
        cells = [""] * len(self._places)
        for path, value in _flattened(payload):
            if (place := self._places.get(path)) is not None:
                cells[place] = _value(value)
        return ",".join([_text(encode(payload).decode()), *cells])

    def _minute_in_zone(self, utc: str) -> str:
        return f"{datetime.fromisoformat(utc + 'Z').astimezone(self._zone):%Y-%m-%d %H:%M}"


def _flattened(payload: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in payload.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def looks_like_formula(text: str) -> bool:
    return _FORMULA.match(text) is not None


def _text(text: str | None) -> str:
    if not text:
        return ""
    if not text[0].isalnum() and looks_like_formula(text):
        text = "'" + text
    if len(text) > LONGEST_CELL // 2 and len(units := text.encode("utf-16-le")) > 2 * LONGEST_CELL:
        text = units[: 2 * (LONGEST_CELL - len(CUT))].decode("utf-16-le", "ignore") + CUT
    return '"' + text.replace('"', '""') + '"'


def _number(number: int | None) -> str:
    return "" if number is None else str(number)


def _value(value: Any) -> str:
    if value is None or isinstance(value, str):
        return _text(value)
    json = encode(value).decode()
    return _text(json) if isinstance(value, dict | list) else json


def _usage(usage: Usage) -> str:
    tokens = map(_number, (usage.input_tokens, usage.cached_tokens, usage.output_tokens))
    return ",".join([_text(usage.model), *tokens, "" if usage.cost_usd is None else f"{usage.cost_usd:f}"])


def _as_bytes(rows: str) -> bytes:
    return rows.replace("\0", "␀").encode()
