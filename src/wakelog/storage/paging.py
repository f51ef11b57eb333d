"""Cursors, and pages of a table that stay steady while others write."""

import base64
import binascii
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, TypeVar

import msgspec
from sqlalchemy import BigInteger, Column, Row, Select, literal, tuple_

from wakelog.model.pages import Page
from wakelog.model.problems import BadInput
from wakelog.storage.reader import Reader
from wakelog.storage.schema.columns import Moment

T = TypeVar("T")

BAD_CURSOR = "cursor is not one that this list gave out. Pass `next` unchanged."


def encode_cursor(place: object) -> str:
    return base64.urlsafe_b64encode(msgspec.msgpack.encode(place)).decode().rstrip("=")


def decode_cursor(cursor: str, shape: type[T]) -> T:
    try:
        return msgspec.msgpack.decode(base64.urlsafe_b64decode(cursor + "=="), type=shape)
    except (binascii.Error, ValueError, OverflowError, msgspec.DecodeError):
        raise BadInput(BAD_CURSOR) from None


def page_of(
    reader: Reader,
    rows: Select[Any],
    order: Sequence[Column[Any]],
    build: Callable[[Row[Any]], T],
    *,
    limit: int,
    cursor: str | None,
    descending: bool = False,
) -> Page[T]:
    """One page of `rows`. The `order` columns must be among those selected, and unique together."""
    if cursor:
        kinds = tuple(datetime if isinstance(key.type, Moment) else key.type.python_type for key in order)
        values: tuple[Any, ...] = decode_cursor(cursor, tuple[kinds])  # type: ignore[valid-type]
        if not all(map(_storable, values)):
            raise BadInput(BAD_CURSOR)
        # A made-up cursor may hold more than a 32-bit column can.
        types = (BigInteger() if kind is int else key.type for key, kind in zip(order, kinds, strict=True))
        last = tuple_(*map(literal, values, types))
        rows = rows.where(tuple_(*order) < last if descending else tuple_(*order) > last)
    found = reader.all(rows.order_by(*(key.desc() if descending else key for key in order)).limit(limit + 1))
    more = len(found) > limit
    place = encode_cursor([found[limit - 1]._mapping[key] for key in order]) if more else None
    return Page([build(row) for row in found[:limit]], place)


def page_of_list(items: Sequence[T], *, limit: int, cursor: str | None) -> Page[T]:
    """One page of a list that is computed whole."""
    start = abs(decode_cursor(cursor, int)) if cursor else 0
    end = start + limit
    return Page(list(items[start:end]), encode_cursor(end) if end < len(items) else None)


def _storable(value: object) -> bool:
    if isinstance(value, datetime):
        return value.tzinfo is not None
    return "\0" not in value if isinstance(value, str) else not isinstance(value, int) or value < 1 << 63
