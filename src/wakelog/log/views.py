"""Records that someone was shown audit entries."""

import asyncio
from datetime import datetime, timedelta

from wakelog.access import Caller
from wakelog.access.throttle import spend
from wakelog.model.times import SKEW
from wakelog.storage.store import Store
from wakelog.storage.transaction import Transaction

ONE_VIEW_LASTS = timedelta(minutes=5)


class Views:
    """Get it with `store.part(Views)`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._recorded_until: dict[tuple[int, str], datetime] = {}
        self._writes: dict[tuple[int, str], asyncio.Task[datetime]] = {}

    async def record(self, caller: Caller, via: str, q: str) -> None:
        """Await this before showing them. It writes at most once in five minutes for each caller."""
        viewer, now = (caller.company, caller.reporter), self._store.clock()
        if now < self._recorded_until.get(viewer, now) <= now + ONE_VIEW_LASTS + SKEW:
            return
        # All of a caller's open streams meet the same entry at once, and one write serves them.
        if viewer not in self._writes:
            self._writes[viewer] = asyncio.create_task(
                self._store.write(caller.company, _record, caller, via, q)
            )
            self._writes[viewer].add_done_callback(lambda _: self._writes.pop(viewer))
        self._recorded_until[viewer] = await asyncio.shield(self._writes[viewer])


def _record(tx: Transaction, caller: Caller, via: str, q: str) -> datetime:
    if seconds := spend(tx, ("view", caller.reporter), ONE_VIEW_LASTS):
        return tx.now + timedelta(seconds=seconds - 1)
    tx.record("audit.viewed", caller.actor, payload={"via": via, "query": q})
    return tx.now + ONE_VIEW_LASTS
