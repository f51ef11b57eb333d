"""One request's events, as the writer stores them."""

from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from wakelog.access import Caller
from wakelog.access.throttle import spend
from wakelog.log.append import append
from wakelog.log.drafts import pack_drafts, prepare, unpack_drafts
from wakelog.model.events import Actor, Receipt, Rejection, Report, encode
from wakelog.storage.transaction import Transaction

_REFUSALS = {
    "conflict": "An event with this id is stored already, with other content.",
    "expired": "time is so old that retention would purge the event at once.",
}
_ONE_IMPORT_LASTS = timedelta(hours=1)


class Import(NamedTuple):
    by: Actor
    batch: str | None
    """Requests that name the same batch are one import, with one audit entry."""


class Batch(NamedTuple):
    drafts: bytes
    agent: str | None = None
    """The key's own, which hears of a hold even if it sent nothing."""
    history: Import | None = None


def store_batches(tx: Transaction, batches: list[Batch]) -> list[Receipt]:
    unpacked = [unpack_drafts(batch.drafts) for batch in batches]
    fates = iter(append(tx, [draft for drafts in unpacked for draft in drafts]))
    receipts, named = [], []
    for batch, drafts in zip(batches, unpacked, strict=True):
        own = list(islice(fates, len(drafts)))
        receipt = Receipt(own.count("accepted"), own.count("duplicate"))
        if receipt.accepted + receipt.duplicates < len(own):
            pairs = zip(drafts, own, strict=True)
            receipt.rejected = [
                Rejection(one.index, _REFUSALS[fate]) for one, fate in pairs if fate in _REFUSALS
            ]
        if batch.history and drafts:
            _audit_import(tx, batch.history, receipt)
        receipts.append(receipt)
        named.append({agent for draft in drafts if (agent := draft.event.agent)} | {batch.agent or ""})
    # A budget's breach, and the hold that it brings, are recorded events.
    tx.flush()
    if held := tx.rules.held_agents(tx, set().union(*named) - {""}):
        for receipt, agents in zip(receipts, named, strict=True):
            receipt.held = sorted(agents & held)
    return receipts


def append_reported(tx: Transaction, caller: Caller, reports: list[Report]) -> Receipt:
    """Store what a caller reports within another change, under the rules of `POST /events`."""
    drafts, rejections = prepare(caller, encode(reports), tx.now, lines=False, importing=False)
    (receipt,) = store_batches(tx, [Batch(pack_drafts(drafts), own_agent(caller))])
    return with_rejections(receipt, rejections)


def own_agent(caller: Caller) -> str | None:
    return caller.id if caller.kind == "agent" else None


def with_rejections(receipt: Receipt, rejections: list[Rejection]) -> Receipt:
    if rejections:
        receipt.rejected = sorted(receipt.rejected + rejections, key=lambda rejection: rejection.index)
    return receipt


def _audit_import(tx: Transaction, history: Import, receipt: Receipt) -> None:
    if history.batch is None:
        payload = {"accepted": receipt.accepted, "duplicates": receipt.duplicates}
        tx.record("admin.imported", history.by, payload=payload)
    elif not spend(tx, ("import", history.by.id, history.batch), _ONE_IMPORT_LASTS):
        tx.record("admin.imported", history.by, payload={"batch": history.batch})
