"""Cuts a request's body into events without reading them, so that a bad one cannot spoil the rest."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import msgspec

from wakelog.model import limits
from wakelog.model.problems import BadInput, TooLarge

_LINE = re.compile(rb"\S[^\n]*")
_NEXT_MARK = re.compile(rb'(?:[^"\[\]{},]++|"(?:[^"\\]++|\\.)*+")*+([\[\]{},])', re.DOTALL)
# The quick way makes an object for every item before any can be counted.
_MOST_COMMAS = 1_000_000

_decode_array = msgspec.json.Decoder(list[msgspec.Raw]).decode


def split(body: bytes, *, lines: bool) -> list[bytes]:
    body = body.removeprefix(b"\xef\xbb\xbf").strip()
    events: Iterator[bytes]
    if lines:
        events = (line[0] for line in _LINE.finditer(body))
    elif body.startswith(b"["):
        events = _items(body)
    elif body:
        return [body]
    else:
        raise BadInput('The body is empty. Send an event such as {"type": "task.started"}, or an array.')
    found = list(islice(events, limits.REQUEST_EVENTS + 1))
    if len(found) > limits.REQUEST_EVENTS:
        raise TooLarge(f"A request holds at most {limits.REQUEST_EVENTS:,} events. Nothing was stored.")
    return found


def _items(array: bytes) -> Iterator[bytes]:
    if len(array) <= _MOST_COMMAS or array.count(b",") <= _MOST_COMMAS:
        with suppress(msgspec.DecodeError, RecursionError):
            return map(bytes, _decode_array(array))
    return _items_by_brackets(array)


def _items_by_brackets(array: bytes) -> Iterator[bytes]:
    """Gets past what a JSON parser stops at: half a surrogate pair, NaN, very deep nesting."""
    depth, start, end = 0, 1, 0
    while depth <= limits.EVENT_BYTES and (mark := _NEXT_MARK.match(array, end)):
        end = mark.end()
        depth += (mark[1] in b"[{") - (mark[1] in b"]}")
        if depth == 0 or (depth == 1 and mark[1] == b","):
            yield array[start : end - 1].strip()
            start = end
        if depth == 0:
            break
    if depth or end < len(array) or not array.endswith(b"]"):
        raise BadInput("The body is not one whole JSON array: its brackets or quotes do not pair up.")
