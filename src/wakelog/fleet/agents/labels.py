"""Ids and names that people choose."""

from collections.abc import Callable

from wakelog.access.names import free_slug
from wakelog.model.problems import BadInput
from wakelog.storage.reader import check_label


def checked_name(name: str, field: str = "name") -> str:
    return check_label(name, field).strip()


def checked_id(id: str, field: str = "id") -> str:
    if check_label(id, field) in (".", ".."):
        raise BadInput(f"{field} cannot be {id!r}, which has a meaning of its own in an address.")
    return id


def id_and_name(
    id: str | None, name: str | None, noun: str, taken: Callable[[str], object]
) -> tuple[str, str]:
    """Either stands in for the other."""
    if id is not None:
        return checked_id(id), checked_name(name or id)
    if name is None:
        raise BadInput(f"Give the {noun} an id or a name.")
    return free_slug(name := checked_name(name), noun, taken), name
