from typing import Generic, TypeVar

from msgspec import Struct

T = TypeVar("T")


class Page(Struct, Generic[T]):
    """Part of a list. Pass `next` as `cursor` for the rest."""

    items: list[T]
    next: str | None = None
