"""How one file writes its dates and numbers: told by an option, shown by its other rows, or not known."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Generic, TypeVar

T = TypeVar("T")


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


@dataclass
class Convention(Generic[T]):
    """Looked for only when a value is ambiguous, because that takes a second pass over the file."""

    given: T | None
    evidence: Callable[[], Iterable[T | None]]
    _searched: bool = field(default=False, init=False)

    def settle(self) -> T | None:
        if self.given is None and not self._searched:
            self._searched = True
            shown = set(self.evidence()) - {None}
            self.given = shown.pop() if len(shown) == 1 else None
        return self.given
