"""The names to show for the ids on a page."""

from collections.abc import Iterable

from wakelog.storage.reader import Reader


def agent_names(reader: Reader, ids: Iterable[str]) -> dict[str, str]:
    return _names(reader, "agents", ids)


def team_names(reader: Reader, ids: Iterable[str]) -> dict[str, str]:
    return _names(reader, "teams", ids)


def member_names(reader: Reader, ids: Iterable[str]) -> dict[str, str]:
    return _names(reader, "members", ids)


def _names(reader: Reader, table: str, ids: Iterable[str]) -> dict[str, str]:
    unnamed = {id: id for id in ids}
    statement = f"SELECT id, name FROM {table} WHERE company = ? AND id {{among}}"
    return unnamed | dict(reader.sql_among(statement, [reader.company], unnamed))
