"""Who can read a conversation: its members and its agent, whatever their role."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Row, false, select, true

from wakelog.access import Caller
from wakelog.model.problems import NotFound
from wakelog.storage.reader import Reader
from wakelog.storage.schema.conversations import conversation_members, conversations

_seat = conversation_members.c


def require_messaging(caller: Caller) -> None:
    if caller.kind != "agent":
        caller.require("message")


def readable(reader: Reader, caller: Caller, id: str) -> Row[Any]:
    require_messaging(caller)
    row = reader.find(conversations, id)
    if row is None or not caller.sees(row.agent) or not readable_among(reader, caller, {id}):
        raise NotFound(f"There is no conversation {id!r}.")
    return row


def readable_among(reader: Reader, caller: Caller, ids: Collection[str]) -> Collection[str]:
    """Of conversations whose agent the caller sees."""
    if caller.kind == "agent":
        return ids
    if not caller.can("message"):
        return ()
    seats = (
        "SELECT conversation FROM conversation_members "
        "WHERE company = ? AND member = ? AND conversation {among}"
    )
    return {id for (id,) in reader.sql_among(seats, [reader.company, caller.id], ids)}


def readable_by(caller: Caller, id: ColumnElement[str]) -> ColumnElement[bool]:
    """`readable_among`, as a condition."""
    if caller.kind == "agent":
        return true()
    own = select(_seat.conversation).where(_seat.company == caller.company, _seat.member == caller.id)
    return id.in_(own) if caller.can("message") else false()


def members_of(reader: Reader, ids: Collection[str]) -> dict[str, list[str]]:
    """Those who have left the company are left out."""
    seats = (
        "SELECT s.conversation, s.member FROM conversation_members s "
        "JOIN members m ON m.company = s.company AND m.id = s.member "
        "WHERE s.company = ? AND m.removed IS NULL AND s.conversation {among}"
    )
    found: dict[str, list[str]] = {id: [] for id in ids}
    for id, member in sorted(reader.sql_among(seats, [reader.company], ids)):
        found[id].append(member)
    return found


def held_elsewhere(reader: Reader, ids: Collection[str]) -> set[str]:
    statement = "SELECT id FROM conversations WHERE company = ? AND url IS NOT NULL AND id {among}"
    return {id for (id,) in reader.sql_among(statement, [reader.company], ids)}
