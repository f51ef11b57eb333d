"""Splits a query by time, so that an index need not know about `since` and `until`."""

from itertools import pairwise
from typing import NamedTuple

from wakelog.query.tree import NOTHING, Node, Since, assume, leaves

END_OF_TIME = 1 << 42


class Period(NamedTuple):
    """From `start` up to `end`, in milliseconds, and what else an event must satisfy there."""

    start: int
    end: int
    query: Node


def periods(query: Node) -> list[Period]:
    """The stretches of time in which the query can match, newest first."""
    bounds = {leaf for leaf in leaves(query) if isinstance(leaf, Since)}
    if not bounds:
        return [] if query == NOTHING else [Period(0, END_OF_TIME, query)]
    cuts = sorted({0, END_OF_TIME} | {bound.millis for bound in bounds if 0 < bound.millis < END_OF_TIME})
    stretches = (
        Period(start, end, assume(query, {bound: start >= bound.millis for bound in bounds}))
        for start, end in pairwise(cuts)
    )
    return [period for period in stretches if period.query != NOTHING][::-1]
