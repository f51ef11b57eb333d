"""Queries that a company keeps under a name."""

from typing import Any

from sqlalchemy import Row, Select, func, select

from wakelog.access import Caller
from wakelog.model.alerts import NewQuery, QueryChange, SavedQuery
from wakelog.model.ids import new_id
from wakelog.model.pages import Page
from wakelog.model.problems import BadInput, Conflict, Forbidden, NotFound
from wakelog.model.redaction import redact_text
from wakelog.model.times import timestamp
from wakelog.query.grammar import parse
from wakelog.storage.paging import page_of
from wakelog.storage.reader import Reader, check_label
from wakelog.storage.schema.alerts import saved_queries, webhooks
from wakelog.storage.transaction import Transaction

MOST_QUERIES = 200


def create(tx: Transaction, caller: Caller, new: NewQuery) -> SavedQuery:
    _require_writer(caller)
    id, q = check_label(new.id, "id") if new.id else new_id(), checked_query(tx, new.q)
    if (known := tx.find(saved_queries, id)) is not None:
        if (known.name, known.q, known.creator) != (new.name.strip(), q, caller.id):
            raise Conflict(f"Another query has the id {id!r} already.")
        return _described(known)
    if tx.scalar(select(func.count()).where(saved_queries.c.company == tx.company)) >= MOST_QUERIES:
        raise Conflict(f"A company can save {MOST_QUERIES} queries. Delete one first.")
    tx.insert(saved_queries, id=id, name=_free_name(tx, new.name, id), q=q, creator=caller.id, created=tx.now)
    tx.signal("queries")
    return get(tx, caller, id)


def change(tx: Transaction, caller: Caller, id: str, wanted: QueryChange) -> SavedQuery:
    """The webhooks that it feeds follow."""
    saved = _changeable(tx, caller, id)
    name = _free_name(tx, wanted.name or saved.name, id)
    q = saved.q if wanted.q is None else checked_query(tx, wanted.q)
    if q != saved.q and (fed := _fed_by(tx, id)):
        # Or its author could widen what another member's receiver is sent.
        if not caller.can("manage") or not all(is_open_to(caller, one.creator) for one in fed):
            raise Forbidden("This query feeds a webhook, so only those who manage that can change it.")
        tx.update(webhooks, webhooks.c.query == id, q=q)
        tx.record("admin.query_changed", caller.actor, payload={"query": id, "name": name, "q": q})
        tx.signal("webhooks")
    tx.update(saved_queries, saved_queries.c.id == id, name=name, q=q)
    tx.signal("queries")
    return get(tx, caller, id)


def delete(tx: Transaction, caller: Caller, id: str) -> None:
    _changeable(tx, caller, id)
    if _fed_by(tx, id):
        raise Conflict("This query feeds a webhook. Delete that, or give it another query, first.")
    tx.delete(saved_queries, saved_queries.c.id == id)
    tx.signal("queries")


def get(reader: Reader, caller: Caller, id: str) -> SavedQuery:
    caller.require_member("log")
    if (row := reader.find(saved_queries, id)) is None or not is_open_to(caller, row.creator):
        raise NotFound(f"There is no saved query {id!r}.")
    return _described(row)


def list_queries(
    reader: Reader, caller: Caller, limit: int = MOST_QUERIES, cursor: str | None = None
) -> Page[SavedQuery]:
    caller.require_member("log")
    rows: Select[Any] = reader.select(saved_queries)
    if caller.agents is not None:
        rows = rows.where(saved_queries.c.creator == caller.id)
    return page_of(reader, rows, [saved_queries.c.name], _described, limit=limit, cursor=cursor)


def is_open_to(caller: Caller, creator: str) -> bool:
    """Another member's query may name agents that a limited caller may not know of."""
    return caller.agents is None or creator == caller.id


def checked_query(reader: Reader, q: str) -> str:
    parse(q, reader.now)
    if redact_text(q) != q:
        raise BadInput("q holds a secret, which would be stored with it.")
    return q.strip()


def _require_writer(caller: Caller) -> None:
    caller.require_member("log")
    if caller.role == "auditor":
        raise Forbidden("An auditor changes nothing, and so cannot save queries.")


def _changeable(tx: Transaction, caller: Caller, id: str) -> SavedQuery:
    _require_writer(caller)
    if (saved := get(tx, caller, id)).creator != caller.id:
        caller.require("manage")
    return saved


def _free_name(tx: Transaction, name: str, id: str) -> str:
    name = check_label(name.strip(), "name")
    if tx.first(tx.select(saved_queries, saved_queries.c.name == name, saved_queries.c.id != id)):
        raise Conflict(f"A saved query is named {name!r} already.")
    return name


def _fed_by(tx: Transaction, id: str) -> list[Row[Any]]:
    return list(tx.all(tx.select(webhooks, webhooks.c.query == id)))


def _described(row: Row[Any]) -> SavedQuery:
    return SavedQuery(id=row.id, name=row.name, q=row.q, creator=row.creator, created=timestamp(row.created))
