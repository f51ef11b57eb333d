"""Takes in reported events, and answers once they are on disk."""

from wakelog.access import Caller
from wakelog.log import preparer
from wakelog.log.batches import Batch, Import, own_agent, store_batches, with_rejections
from wakelog.log.reporting import check_sender
from wakelog.model.events import Receipt
from wakelog.model.problems import Unavailable
from wakelog.storage.store import Store

MOST_WAITING_BYTES = 128 * 1024 * 1024

_LARGEST_PREPARED_IN_PLACE = 32 * 1024


class Ingest:
    """Get it with `store.part(Ingest)`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._preparer = store.worker(preparer.start)
        self._waiting_bytes = 0

    async def take(
        self,
        caller: Caller,
        body: bytes,
        *,
        lines: bool = False,
        importing: bool = False,
        batch: str | None = None,
    ) -> Receipt:
        """`body` is an object, an array or, with `lines`, an object a line."""
        check_sender(caller, importing=importing)
        if self._waiting_bytes + len(body) > MOST_WAITING_BYTES:
            raise Unavailable("The server has more events waiting than it can take.", retry_after=1)
        self._waiting_bytes += len(body)
        try:
            sent = preparer.Sent(caller, body, self._store.clock(), lines, importing)
            if len(body) <= _LARGEST_PREPARED_IN_PLACE:
                drafts, rejections = sent.prepare(seal=False)
            else:
                drafts, rejections = await self._preparer.call(sent)
            prepared = Batch(drafts, own_agent(caller), Import(caller.actor, batch) if importing else None)
            receipt = await self._store.write_merged(caller.company, store_batches, prepared)
        finally:
            self._waiting_bytes -= len(body)
        return with_rejections(receipt, rejections)
