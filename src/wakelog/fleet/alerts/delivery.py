"""Delivers webhooks in the order of the log.

Every node looks for work, and one gets a lease on each webhook that has some. A position moves only after the
receiver has answered, so a node that dies costs a repeat of its last second, under the same ids, and no loss.
"""

import asyncio
import logging
import time
from collections import defaultdict
from contextlib import aclosing, suppress
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Row, or_, select

from wakelog.access import Caller
from wakelog.fleet.alerts import progress
from wakelog.fleet.alerts.matches import Batch, next_batches
from wakelog.fleet.alerts.webhooks import visible_row
from wakelog.log.drafts import Origin, draft
from wakelog.log.sentences import Told
from wakelog.log.views import Views
from wakelog.model.alerts import Try
from wakelog.model.events import Report
from wakelog.model.ids import new_id
from wakelog.model.problems import Problem, Unavailable
from wakelog.model.times import timestamp
from wakelog.storage.reader import INSTALL, Reader
from wakelog.storage.schema.alerts import webhooks
from wakelog.storage.schema.companies import companies
from wakelog.storage.store import Store

_TICK_SECONDS = 0.5
_LONGEST_TICK_SECONDS = 2
_REST_FOR_EACH_SECOND = 20
_SPELL_SECONDS = 1
_SETTLE_ATTEMPTS = 15

_BEHIND = (
    select(webhooks)
    .join(companies, companies.c.company == webhooks.c.company)
    .where(webhooks.c.position < companies.c.last_seq)
)

logger = logging.getLogger(__name__)


class Lease(NamedTuple):
    id: str
    since: datetime


async def deliver_forever(store: Store) -> None:
    while not store.signals.closing:
        started, behind = time.monotonic(), False
        try:
            for company, hooks in (await store.read(INSTALL, _with_news)).items():
                behind |= await _hand_out(store, company, hooks)
        except Unavailable as problem:
            logger.debug("Webhooks must wait: %s", problem.detail)
        except Exception:
            logger.exception("Looking for webhooks' events failed")
        # A busy server looks less often, in longer steps, and leaves its time to ingest.
        spent = time.monotonic() - started
        rest = min(max(_TICK_SECONDS, spent * _REST_FOR_EACH_SECOND), _LONGEST_TICK_SECONDS)
        await asyncio.sleep(spent if behind else rest)


async def send_test(store: Store, caller: Caller, id: str) -> Try:
    """A `webhook.test` message, which is not in the log."""
    from wakelog.fleet.alerts.sending import Line

    hook, now = await store.read(caller.company, visible_row, caller, id), store.clock()
    origin = Origin(caller.company_id, caller.actor, caller.reporter, now)
    event = draft(0, Report(type="webhook.test"), origin, timestamp(now)).event
    async with aclosing(Line(store, hook)) as line:
        outcome = await line.send(Told(event, {("human", caller.id): caller.name}), 1)
    await store.write(caller.company, progress.note_test, id, outcome)
    return outcome


def _with_news(reader: Reader) -> dict[int, list[Row[Any]]]:
    found = defaultdict(list)
    for hook in reader.all(_BEHIND.where(or_(webhooks.c.due.is_(None), webhooks.c.due <= reader.now))):
        found[hook.company].append(hook)
    return found


async def _hand_out(store: Store, company: int, hooks: list[Row[Any]]) -> bool:
    """Gives each webhook that has events a task of its own. True if one that has none is still behind."""
    try:
        batches = {batch.hook.id: batch for batch in await store.read(company, next_batches, hooks)}
    except Exception:
        # Each will read for itself, so that the one at fault says so and holds up no other.
        batches = {}
    idle = {id: batch for id, batch in batches.items() if not batch.events}
    moves = [
        progress.Move(hook.id, hook.position, idle[hook.id].end if hook.id in idle else None)
        for hook in hooks
    ]
    lease = Lease(new_id(), store.clock())
    for id in await store.write(company, progress.claim_or_pass, moves, lease.id):
        store.spawn(_deliver(store, company, id, lease, batches.get(id)))
    return any(batch.more for batch in idle.values())


async def _deliver(store: Store, company: int, id: str, lease: Lease, batch: Batch | None) -> None:
    """After a fault of our own the lease runs out, and the webhook is taken up again."""
    try:
        while batch := batch or await store.read(company, _leased_batch, id, lease.id):
            if not (renewed := await _send(store, batch, lease)):
                break
            batch, lease = None, renewed
    except Problem as problem:
        logger.warning("The webhook %s must wait: %s", id, problem.detail)
    except Exception:
        logger.exception("The webhook %s failed", id)


def _leased_batch(reader: Reader, id: str, lease: str) -> Batch | None:
    hook = reader.find(webhooks, id)
    return next_batches(reader, [hook])[0] if hook and hook.lease == lease else None


async def _send(store: Store, batch: Batch, lease: Lease) -> Lease | None:
    """For a second or so, after which the creator's access is read again. None ends the turn."""
    from wakelog.fleet.alerts.sending import Line

    hook, tries, go_on = batch.hook, list[Try](), False
    if batch.viewer and any(event.audit is not None for event in batch.events):
        await store.part(Views).record(batch.viewer, "webhook", hook.q)
    until = time.monotonic() + _SPELL_SECONDS
    try:
        async with aclosing(Line(store, hook)) as line:
            for event in batch.events:
                # A try must end within the lease, or another node could make it too.
                lease_is_ending = store.clock() > lease.since + progress.LEASE / 2
                if lease_is_ending or store.signals.closing or (tries and time.monotonic() > until):
                    break
                failures = hook.failures if event.seq == hook.position + 1 else 0
                tries.append(await line.send(Told(event, batch.names), failures + 1))
                if not tries[-1].delivered:
                    break
        go_on = (batch.more or len(tries) < len(batch.events)) and not store.signals.closing
    finally:
        # Also when the server stops, so that the next one neither repeats these nor waits for the lease.
        unsent = batch.events[sum(one.delivered for one in tries) :]
        position, renewed = unsent[0].seq - 1 if unsent else batch.end, Lease(lease.id, store.clock())
        go_on = await _settle(store, hook, lease.id, position, tries, go_on)
    return renewed if go_on else None


async def _settle(
    store: Store, hook: Row[Any], lease: str, position: int, tries: list[Try], go_on: bool
) -> bool:
    """Insists while the writer is busy, because what is not noted is sent again."""
    for _ in range(_SETTLE_ATTEMPTS):
        with suppress(Unavailable):
            return await store.write(
                hook.company, progress.settle, hook.id, lease, position, tries, go_on=go_on
            )
        if store.signals.closing:
            break
        await asyncio.sleep(1)
    return False
