"""Sends events in batches, reading the next while the server stores the last."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from wakelog import Client
from wakelog.cli.importing.overlap import already_stored
from wakelog.cli.importing.rows import Fault, Ready
from wakelog.client.address import segment
from wakelog.client.sending import BATCH_BYTES, BATCH_EVENTS
from wakelog.model.events import Receipt
from wakelog.model.ids import new_id

IN_FLIGHT = 3
"""One being checked by the server, one being stored, and one ready to follow."""
PATIENCE_SECONDS = 60


@dataclass
class Outcome:
    """What became of one stretch of the file."""

    accepted: int
    duplicates: int
    faults: list[Fault]


@dataclass
class Batch:
    events: list[Ready]
    faults: list[Fault]
    full: bool = False


def batches(rows: Iterable[Ready | Fault]) -> Iterator[Batch]:
    batch, size = Batch([], []), 0
    for row in rows:
        if isinstance(row, Fault):
            batch.faults.append(row)
        else:
            batch.events.append(row)
            size += len(row.json)
        if size >= BATCH_BYTES or len(batch.events) + len(batch.faults) >= BATCH_EVENTS:
            batch.full = True
            yield batch
            batch, size = Batch([], []), 0
    yield batch


def upload(client: Client, rows: Iterable[Ready | Fault], record: Callable[[Outcome], None]) -> None:
    """Calls `record` for each batch, in the file's order."""
    import_id = new_id()
    sent: deque[Future[Outcome]] = deque()
    with ThreadPoolExecutor(IN_FLIGHT) as senders:
        try:
            for number, batch in enumerate(batches(rows)):
                # The first batch goes alone to try the key, and the last, being short, must not overtake.
                alone = number <= 1 or not batch.full
                while len(sent) >= (1 if alone else IN_FLIGHT):
                    record(sent.popleft().result())
                sent.append(senders.submit(_send, client, batch, import_id, has_connected=number > 0))
        finally:
            while sent:
                record(sent.popleft().result())


def name_agents(client: Client, names: Mapping[str, str]) -> None:
    """An agent that the import has registered is called by its id until now. Others keep their names."""
    if names:
        unnamed = [agent["id"] for agent in client.items("/agents") if agent["name"] == agent["id"]]
        for id in unnamed:
            if names.get(id, id) != id:
                client.request("PATCH", f"/agents/{segment(id)}", json={"name": names[id]})


def _send(client: Client, batch: Batch, import_id: str, *, has_connected: bool) -> Outcome:
    receipt = Receipt()
    if batch.events:
        body = b"\n".join([event.json for event in batch.events])
        # Every event has an id, so a batch can be sent again if the server restarts.
        receipt = client.send(
            body, history=True, batch=import_id, repeatable=has_connected, patience=PATIENCE_SECONDS
        )
    refused = [(batch.events[rejection.index], rejection.detail) for rejection in receipt.rejected]
    abridged = [event for event, _ in refused if event.abridged]
    known = already_stored(client, abridged) if abridged else set()
    rejected = [Fault(event.line, detail) for event, detail in refused if event not in known]
    return Outcome(
        receipt.accepted, receipt.duplicates + len(refused) - len(rejected), sorted(batch.faults + rejected)
    )
