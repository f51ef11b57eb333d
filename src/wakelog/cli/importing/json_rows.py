"""Cuts JSON into its events without parsing them, so that a bad one costs only itself."""

import re
from collections.abc import Iterable, Iterator

from wakelog.cli.importing.rows import LONGEST_ROW, TOO_LONG, Fault, Row, quoted

_WRAPPER = r'\{\s*(?:"\w+"\s*:\s*(?:"[^"\n]*"|[\w.]+)\s*,\s*)*"(?:items|events)"\s*:\s*(?=\[)'
_COMMENTS = r"(?:\s*+(?:#|//|```)[^\r\n]*+)*+\s*+"

_ARRAY_START = re.compile(rf"{_COMMENTS}(?P<wrapper>{_WRAPPER})?\[(?=\s*(?:[{{\]/]|$))")
_FIRST_LINE = re.compile(rf"{_COMMENTS}(\{{[^\r\n]*)")
_SEPARATORS = re.compile(r"(?:[\s,]+|//[^\n]*\n|```)*+")
_TO_NEXT_BRACKET = re.compile(r'(?:[^"{}\[\]]++|"(?:[^"\\\n]++|\\.)*+")*+')


def is_document(head: str) -> bool:
    """An array, or objects that are spread over several lines, as `jq` prints them."""
    if _ARRAY_START.match(head):
        return True
    first = _FIRST_LINE.match(head)
    if first is None:
        return False
    next_line = head[first.end() :].lstrip()
    return first[1].rstrip().endswith(("{", ",")) and next_line.startswith('"')


def is_lines(head: str) -> bool:
    return _FIRST_LINE.match(head) is not None


def line_rows(lines: Iterable[str]) -> Iterator[Row | Fault]:
    for number, line in enumerate(lines, 1):
        # A byte-order mark turns up in mid-file when files are joined.
        text = line.strip(" \t\r\n,\ufeff\x1a\x1e")
        if len(line) >= LONGEST_ROW:
            yield Fault(number, TOO_LONG)
        elif text and not text.startswith(("#", "//", "```")):
            yield Row(number, text)


def document_rows(chunks: Iterator[str]) -> Iterator[Row | Fault]:
    text, line = next(chunks), 1
    array = _ARRAY_START.match(text)
    at = counted = array.end() if array else 0
    line += text.count("\n", 0, at)
    open_array = array is not None
    while True:
        at = _SEPARATORS.match(text, at).end()  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        mark = text[at : at + 1]
        if mark == "{" and (end := _end_of_object(text, at)):
            yield Row(line, text[at:end].replace("\r", " ").replace("\n", " "))
            at = end
        elif mark in ("[", "]"):
            if mark == "]" and array and array["wrapper"]:
                return
            open_array, at = mark == "[", at + 1
        elif len(text) - at < LONGEST_ROW and (more := next(chunks, "")):
            text, at, counted = text[at:] + more, 0, 0
        else:
            if mark or open_array:
                yield Fault(line, _why_it_ends(text[at:]))
            return


def _end_of_object(text: str, at: int) -> int | None:
    depth = 0
    while at < len(text) and text[at] != '"':
        depth += 1 if text[at] in "{[" else -1
        if depth == 0:
            return at + 1
        at = _TO_NEXT_BRACKET.match(text, at + 1).end()  # type: ignore[union-attr]
    return None


def _why_it_ends(rest: str) -> str:
    if not rest:
        return "The file ends before its closing ], so it may be cut short."
    if rest.startswith("{"):
        return (
            "This object never closes: the file is cut short, or lacks a quote or bracket. Reading stopped."
        )
    return f"Expected an event in braces, not {quoted(rest.splitlines()[0])}. Reading stopped."
