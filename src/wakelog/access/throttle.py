"""Rate limits. They are rows, so they hold across nodes and restarts, and a refused change uses none."""

import math
from datetime import timedelta

from sqlalchemy import ColumnElement

from wakelog.access.secrets import hashed
from wakelog.model.problems import Throttled
from wakelog.model.times import SKEW
from wakelog.storage.reader import Reader
from wakelog.storage.schema.access import throttles
from wakelog.storage.transaction import Transaction

Action = tuple[str, ...]


def throttle(tx: Transaction, action: Action, per: timedelta, refusal: str, most: int = 1) -> None:
    if wait := spend(tx, action, per, most):
        raise Throttled(f"{refusal} Try again in {wait} s.", retry_after=wait)


def spend(tx: Transaction, action: Action, per: timedelta, most: int = 1) -> int:
    """Use one allowance and return 0, or return the seconds until there is one."""
    if wait := seconds_to_wait(tx, action, per, most):
        return wait
    if not tx.update(throttles, _is(action), _running(tx, per), count=throttles.c.count + 1):
        tx.put(throttles, action=_key(action), count=1, resets=tx.now + per)
    return 0


def seconds_to_wait(reader: Reader, action: Action, per: timedelta, most: int = 1) -> int:
    used_up = reader.first(
        reader.select(throttles, _is(action), _running(reader, per), throttles.c.count >= most)
    )
    return math.ceil((used_up.resets - reader.now).total_seconds()) if used_up else 0


def forgive(tx: Transaction, action: Action) -> None:
    tx.delete(throttles, _is(action))


def _running(reader: Reader, per: timedelta) -> ColumnElement[bool]:
    """One that ends later than any can was begun before the clock went back."""
    return (throttles.c.resets > reader.now) & (throttles.c.resets <= reader.now + per + SKEW)


def _key(action: Action) -> bytes:
    return hashed(repr(action))[:16]


def _is(action: Action) -> ColumnElement[bool]:
    return throttles.c.action == _key(action)
