"""Undoes what Wakelog's own CSV export does for a spreadsheet's sake."""

from typing import Any

from wakelog.cli.importing.columns import letters
from wakelog.cli.importing.rows import Unreadable

_SHOWN_TWICE = ("localtime", "zone")
_MARKS = {*_SHOWN_TWICE, "seq", "reporter"}


def is_exported(cells: dict[str, Any]) -> bool:
    return _MARKS.issubset(map(letters, cells))


def as_stored(cells: dict[str, str]) -> dict[str, str]:
    from wakelog.exports.spreadsheet import CUT, looks_like_formula

    stored, has_payload = {}, "payload" in map(letters, cells)
    for name, text in cells.items():
        if letters(name) in _SHOWN_TWICE or (has_payload and name.lower().startswith("payload.")):
            continue
        if text.endswith(CUT):
            raise Unreadable(f"{name}: The export cut this to fit a cell. Import the JSONL export instead.")
        guarded = text.startswith("'") and looks_like_formula(text)
        stored[name] = text[1:] if guarded else text
    return stored
