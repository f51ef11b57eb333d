from decimal import Decimal
from typing import Literal

from msgspec import Struct

from wakelog.model.events import Timestamp

Dimension = Literal["agent", "team", "category", "status", "type", "model", "task", "run", "trigger", "actor"]
Interval = Literal["minute", "hour", "day"]


class Total(Struct):
    """The events that share a `key` and a `time` slot. `unpriced` counts those with usage but no cost."""

    key: str | None
    time: Timestamp | None
    count: int
    tokens: int
    cost_usd: Decimal
    unpriced: int
