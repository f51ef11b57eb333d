"""Makes a caller's query ready for any store: names are resolved, and permissions are ANDed in."""

from collections import defaultdict
from datetime import datetime

from wakelog.access import Caller
from wakelog.query.grammar import parse
from wakelog.query.moments import zone_named
from wakelog.query.tree import (
    EVERYTHING,
    IS_RESTRICTED,
    Field,
    Node,
    OfAgent,
    all_of,
    any_of,
    constant,
    leaves,
    negate,
    rewrite,
)
from wakelog.query.words import fold
from wakelog.storage.reader import Reader

_NAMED = "SELECT folded_name, id FROM agents WHERE company = ? AND folded_name {among}"


def scoped(
    reader: Reader, caller: Caller, q: str, tz: str | None = None, now: datetime | None = None
) -> Node:
    """The caller's permission to read at all is checked by whoever asks."""
    return all_of([resolve(reader, parse(q, now or reader.now, zone_named(tz))), visible_to(caller)])


def visible_to(caller: Caller) -> Node:
    agents = EVERYTHING if caller.agents is None else any_of(map(OfAgent, sorted(caller.agents)))
    return agents if caller.can("audit") else all_of([agents, negate(IS_RESTRICTED)])


def resolve(reader: Reader, query: Node) -> Node:
    """Events hold ids, so `agent:` and `company:` are matched against today's names here."""
    fields = [leaf for leaf in leaves(query) if isinstance(leaf, Field) and leaf.name in ("agent", "company")]
    if not fields:
        return query
    ids: defaultdict[str, list[Node]] = defaultdict(list)
    wanted = {field.value for field in fields if field.name == "agent" and "\0" not in field.value}
    for name, id in reader.sql_among(_NAMED, [reader.company], wanted):
        if fold(id) != name:
            ids[name].append(OfAgent(id))

    def replace(leaf: Node) -> Node:
        match leaf:
            case Field("agent", value):
                return any_of([leaf, *ids[value]])
            case Field("company", value):
                (names,) = reader.sql("SELECT id, name FROM companies WHERE company = ?", [reader.company])
                return constant(value in map(fold, names))
        return leaf

    return rewrite(query, replace)
