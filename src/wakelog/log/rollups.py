"""Running totals of the hot store, by hour, day and longer slots, by one dimension at a time.

Events are added a block at a time. Those past the last whole block are counted when asked for.
"""

from collections import Counter
from collections.abc import Sequence
from operator import add, neg
from typing import Any

from wakelog.query.facts import RESTRICTED_CATEGORIES
from wakelog.storage.schema.log import AMOUNTS
from wakelog.storage.transaction import Transaction

BLOCK = 2048
HOUR = 3_600_000
GRAINS = (1, 24, 24 * 16)
"""The widths of slots, in hours. Each is a multiple of the one before."""
DIMENSIONS = ("type", "status", "agent", "team", "actor", "trigger", "model", "category")
"""Their positions are part of the stored format."""

IS_RESTRICTED_SQL = "({})".format(" OR ".join(f"type LIKE '{name}.%'" for name in RESTRICTED_CATEGORIES))

_LABELS = ", ".join(f'"{name}"' for name in DIMENSIONS[:-1])
_SOURCE = f"SELECT time / {HOUR}, {_LABELS}, {', '.join(AMOUNTS)} FROM events WHERE company = ? AND "
_SUMS = ("count", *AMOUNTS)
_KEY = ("company", "dimension", "hours", "slot", "label", "restricted")
_ADD = f"""
    ON CONFLICT ({", ".join(_KEY)})
    DO UPDATE SET {", ".join(f"{name} = rollups.{name} + excluded.{name}" for name in _SUMS)}
"""
_DROP_EMPTY = """
    DELETE FROM rollups WHERE company = ? AND dimension = ? AND hours = ? AND slot = ? AND label = ?
    AND restricted = ? AND count = 0
"""


_Groups = dict[tuple[int, str | None, bool], list[int]]


def covered(last_seq: int) -> int:
    """The last seq that the rollups include."""
    return last_seq - last_seq % BLOCK


def advance(tx: Transaction, old_last_seq: int, last_seq: int) -> None:
    low, high = covered(old_last_seq), covered(last_seq)
    if low < high:
        rows = tx.sql(_SOURCE + "seq > ? AND seq <= ?", (tx.company, low, high))
        tx.load("rollups", _KEY + _SUMS, _changes(tx, rows, 1), _ADD)


def adjust(tx: Transaction, seqs: Sequence[int], last_seq: int, sign: int) -> None:
    """With -1, take out rows that are about to go or change. With 1, put changed ones back."""
    included = [seq for seq in seqs if seq <= covered(last_seq)]
    changes = _changes(tx, tx.sql_among(_SOURCE + "seq {among}", [tx.company], included), sign)
    tx.load("rollups", _KEY + _SUMS, changes, _ADD)
    tx.sql_many(_DROP_EMPTY, [change[: len(_KEY)] for change in changes])


def _changes(tx: Transaction, rows: list[tuple[Any, ...]], sign: int) -> list[tuple[Any, ...]]:
    if not rows:
        return []
    # By column, so that `Counter` does the work for each event and Python only that for each group.
    hours, *columns = zip(*rows, strict=True)
    labels, amounts = columns[: -len(AMOUNTS)], columns[-len(AMOUNTS) :]
    category_of = {type: type.partition(".")[0] for type in set(labels[0])}
    labels.append(tuple(map(category_of.__getitem__, labels[0])))
    restricted = list(map(RESTRICTED_CATEGORIES.__contains__, labels[-1]))
    used = [(row, usage) for row, usage in enumerate(zip(*amounts, strict=True)) if any(usage)]
    changes = []
    for dimension, column in enumerate(labels):
        hourly = {
            key: [count, 0, 0, 0, 0]
            for key, count in Counter(zip(hours, column, restricted, strict=True)).items()
        }
        for row, usage in used:
            sums = hourly[hours[row], column[row], restricted[row]]
            sums[1:] = map(add, sums[1:], usage)
        groups, finer = hourly, 1
        for grain in GRAINS:
            groups, finer = _coarser(groups, grain // finer), grain
            changes += [
                (
                    tx.company,
                    dimension,
                    grain,
                    slot,
                    label or "",
                    hidden,
                    *(sums if sign > 0 else map(neg, sums)),
                )
                for (slot, label, hidden), sums in groups.items()
            ]
    return changes


def _coarser(groups: _Groups, factor: int) -> _Groups:
    if factor == 1:
        return groups
    merged: _Groups = {}
    for (slot, label, hidden), sums in groups.items():
        key = slot // factor, label, hidden
        merged[key] = list(map(add, merged[key], sums)) if key in merged else sums
    return merged
