"""Writes one event when a trouble begins. Every node looks, and the company's lock decides who tells."""

import asyncio
import logging
import time
from typing import Any

from wakelog.fleet.attention.troubles import Trouble, announced, current
from wakelog.model.events import Subject
from wakelog.model.problems import Unavailable
from wakelog.model.times import from_millis, timestamp, to_millis
from wakelog.storage.reader import INSTALL, Reader
from wakelog.storage.schema.alerts import webhooks
from wakelog.storage.store import Store
from wakelog.storage.transaction import Transaction

TICK_SECONDS = 1.5

_LONGEST_TICK_SECONDS = 30
_REST_FOR_EACH_SECOND = 100
_MOST_AT_ONCE = 2_000

logger = logging.getLogger(__name__)


async def watch_forever(store: Store) -> None:
    spent = 0.0
    while True:
        await asyncio.sleep(max(TICK_SECONDS, min(spent * _REST_FOR_EACH_SECOND, _LONGEST_TICK_SECONDS)))
        try:
            spent = await review(store)
        except Unavailable as problem:
            logger.debug("The search for troubles must wait: %s", problem.detail)
        except Exception:
            logger.exception("The search for troubles failed")


async def review(store: Store) -> float:
    """Returns the processor time that looking took. It writes only where something has changed."""
    companies, spent = await store.read(INSTALL, _with_changes)
    for company in companies:
        while await store.write(company, _announce):
            pass
    return spent


def _with_changes(reader: Reader) -> tuple[set[int], float]:
    started, known = time.thread_time(), announced(reader)
    changed = known.keys() ^ current(reader, known).keys()
    return {company for company, _, _ in changed}, time.thread_time() - started


def _announce(tx: Transaction) -> bool:
    """True if there are more."""
    known = announced(tx)
    found = current(tx, known)
    ended = [one for key, one in known.items() if key not in found]
    begun = [one for key, one in found.items() if key not in known][:_MOST_AT_ONCE]
    tx.sql_many("DELETE FROM troubles WHERE company = ? AND kind = ? AND id = ?", [one[:3] for one in ended])
    tx.load("troubles", Trouble._fields, begun)
    for one in begun:
        tx.record(f"attention.{one.kind}", agent=one.agent, **_particulars(tx, one))
    for one in (*ended, *begun):
        tx.signal("attention", one.agent or "")
    return len(begun) == _MOST_AT_ONCE


def _particulars(tx: Transaction, trouble: Trouble) -> dict[str, Any]:
    """Anyone with `log` reads these, so they hold only the id of an activity, and no cause of a failure."""
    since = {"since": timestamp(from_millis(trouble.since))}
    match trouble.kind:
        case "activity_overdue":
            return {"subject": Subject("activity", trouble.id)}
        case "webhook_failing" if hook := tx.find(webhooks, trouble.id):
            return {"subject": Subject("webhook", trouble.id), "payload": since | {"name": hook.name}}
        case "agent_silent":
            return {"payload": since | {"duration_ms": to_millis(tx.now) - trouble.since}}
    return {"payload": since}
