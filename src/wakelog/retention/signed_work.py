"""Does what an owner has signed off. Each step finds what is left for itself, so all can be run again."""

from wakelog.access import Caller
from wakelog.audit.removal import record_removal
from wakelog.model.events import Actor
from wakelog.model.retention import Signoff
from wakelog.retention import covered, policy, private_text, signoffs, steps
from wakelog.retention.commits import Warrant, note_traces
from wakelog.retention.job import Job, begin
from wakelog.storage.archive import catalog
from wakelog.storage.reader import Reader
from wakelog.storage.schema import retention as tables
from wakelog.storage.store import Store
from wakelog.storage.transaction import Transaction


async def approve(store: Store, caller: Caller, id: str) -> Signoff:
    """Returns when the work is done."""
    await store.write(caller.company, signoffs.approve, caller, id)
    async with begin(store, caller.company) as job:
        await resume(job, only=id)
    signoff = await store.read(caller.company, signoffs.get, caller, id)
    if signoff.status != "done":
        await store.read(caller.company, policy.refuse_under_hold)
    return signoff


async def resume(job: Job, only: str | None = None) -> None:
    for warrant in await job.store.read(job.company, _unfinished):
        if warrant.signoff is not None and only in (None, warrant.signoff):
            await _carry_out(job, warrant.signoff, warrant)


async def _carry_out(job: Job, id: str, warrant: Warrant) -> None:
    store, company = job.store, job.company
    seqs = [0]
    while seqs := await store.read(company, covered.part_after, id, seqs[0]):
        if await job.take_from_hot(seqs, warrant) == len(seqs) or warrant.action == "archive":
            continue
        for file in await store.read(company, catalog.live_files):
            if within := [seq for seq in seqs if file.first_seq <= seq <= file.last_seq]:
                await job.carry_out(await job.plan(steps.from_file, warrant.action, file, within), warrant)
    await store.write(company, _erase_private_text, warrant)
    await job.clear_traces()
    await store.write(company, _finish, id)


def _unfinished(reader: Reader) -> list[Warrant]:
    held = policy.current(reader).legal_hold
    approved = reader.select(tables.signoffs, tables.signoffs.c.status == "approved")
    return [
        Warrant(row.action, row.id, Actor("human", row.decided_by))
        for row in reader.all(approved.order_by(tables.signoffs.c.decided))
        if row.action == "archive" or not held
    ]


def _erase_private_text(tx: Transaction, warrant: Warrant) -> None:
    (signoff,) = tx.all(tx.select(tables.signoffs, tables.signoffs.c.id == warrant.signoff))
    if count := len(signoff.activities) + len(signoff.messages):
        policy.refuse_under_hold(tx)
        private_text.erase(tx, signoff.activities, signoff.messages)
        note_traces(tx, True)
        # Ids are their senders' text, which this entry could never be rid of.
        about = {"activities": len(signoff.activities), "messages": len(signoff.messages)}
        record_removal(tx, warrant.by, [], action="erase", count=count, signoff=signoff.id, **about)


def _finish(tx: Transaction, id: str) -> None:
    tx.update(tables.signoffs, tables.signoffs.c.id == id, status="done", finished=tx.now)
    tx.delete(tables.signoff_events, tables.signoff_events.c.signoff == id)
    tx.signal("retention")
