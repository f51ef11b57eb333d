"""Today's names for the agents and members that events give by id."""

from collections.abc import Iterable

from wakelog.access import Caller
from wakelog.storage.reader import Reader

_NAMES = "SELECT id, name FROM {table} WHERE company = ? AND id {{among}}"


def names_of(reader: Reader, caller: Caller, ids: Iterable[str | None]) -> dict[tuple[str, str], str]:
    """By (actor kind, id). An agent that the caller may not know of gets none."""
    named = {id for id in ids if id and "\0" not in id}
    tables = (("agent", "agents", filter(caller.sees, named)), ("human", "members", named))
    return {
        (kind, id): name
        for kind, table, wanted in tables
        for id, name in reader.sql_among(_NAMES.format(table=table), [reader.company], wanted)
    }
