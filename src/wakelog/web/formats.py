"""How pages word amounts, lengths of time and moments. Each function is also a template filter."""

import json
from datetime import UTC, datetime

from markupsafe import Markup

from wakelog.model.formats import CENT, Number, compact, duration, money, number, plural, sentence_case
from wakelog.model.times import timestamp

__all__ = [
    "CENT",
    "Number",
    "compact",
    "duration",
    "indented_json",
    "money",
    "number",
    "plural",
    "sentence_case",
    "when",
]


def indented_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def when(moment: datetime | str, style: str = "datetime") -> Markup:
    """A `<time>` that the browser shows in its own zone, with UTC on hover.

    `style` is `datetime`, `relative`, `date`, `time`, `seconds` or `full`.
    """
    utc = (datetime.fromisoformat(moment) if isinstance(moment, str) else moment).astimezone(UTC)
    element = Markup('<time datetime="{}" data-style="{}" title="{} UTC">{}</time>')
    return element.format(timestamp(utc), style, f"{utc:%Y-%m-%d %H:%M:%S}", f"{utc:%H:%M} UTC")
