import asyncio
import threading

import pytest

from wakelog.storage import database, store
from wakelog.storage.reader import TooSlow

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"


def test_an_endless_read_is_stopped_and_told_to_narrow(new_site, monkeypatch):
    monkeypatch.setattr(store, "READ_DEADLINE_SECONDS", 1)
    monkeypatch.setattr(database, "_POSTGRES_READER", "SET statement_timeout = '1s'")
    with pytest.raises(TooSlow):
        new_site().new_company().read(lambda reader: reader.sql(ENDLESS))


def test_busy_readers_hold_up_no_event_and_a_read_that_waited_too_long_never_starts(new_site, monkeypatch):
    company = (site := new_site()).new_company()
    agent, released, started = company.agent(), threading.Event(), []
    company.service.report({"type": "task.created"})

    async def crowd():
        reads = [
            site.store.read(company.number, lambda _: released.wait(60)) for _ in range(database.READERS)
        ]
        waiting = asyncio.gather(*reads, return_exceptions=True)
        await asyncio.sleep(0.1)
        try:
            receipt = await asyncio.to_thread(agent.report, {"type": "task.created"})
            with monkeypatch.context() as patch:
                patch.setattr(store, "READ_DEADLINE_SECONDS", 0.05)
                late = asyncio.create_task(site.store.read(company.number, started.append))
                await asyncio.sleep(0)
            await asyncio.sleep(0.2)
        finally:
            released.set()
        await waiting
        return receipt, *await asyncio.gather(late, return_exceptions=True)

    receipt, refusal = site.run(crowd())
    assert (receipt["accepted"], type(refusal), started) == (1, TooSlow, [])
