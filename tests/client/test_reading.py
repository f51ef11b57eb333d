import asyncio
import json
from itertools import islice

import pytest

import wakelog


def notes(count, prefix="n"):
    return [{"id": f"{prefix}/{number}", "type": "note.made", "agent": "designer"} for number in range(count)]


@pytest.fixture
def sender(own_rig):
    with wakelog.Client(own_rig.site.url, own_rig.company.service.key) as client:
        yield client


def test_a_search_gives_every_match_or_as_many_as_asked(own_rig, sender):
    receipt = sender.send([*notes(2100), {"type": "Bad"}, *notes(1)])
    assert (receipt.accepted, receipt.duplicates, [bad.index for bad in receipt.rejected]) == (
        2100,
        1,
        [2100],
    )
    assert len({event.id for event in own_rig.client.search("type:note.made")}) == 2100
    assert len(list(own_rig.client.search("type:note.made", limit=1001))) == 1001
    assert own_rig.client.event("n/7").id == "n/7"


def test_events_that_are_all_rejected_give_a_receipt_too(sender):
    assert [bad.index for bad in sender.send([{"type": "Bad"}, {}]).rejected] == [0, 1]


def test_a_refusal_is_raised_with_the_servers_words(own_rig):
    with pytest.raises(wakelog.BadInput, match="banana"):
        next(own_rig.client.search("since:banana"))
    with pytest.raises(wakelog.NotFound):
        own_rig.client.event("../keys")
    with wakelog.Client(own_rig.site.url, "wrong") as stranger, pytest.raises(wakelog.Unauthenticated):
        stranger.stats()


def test_a_stream_goes_on_through_a_restart_and_skips_nothing(own_rig, sender):
    sender.send(notes(1, "before"))
    stream = own_rig.client.stream("type:note.made", after=0)
    assert next(stream).id == "before/0"
    own_rig.site.restart()
    sender.send(notes(3000), repeatable=True)
    assert [event.id for event in islice(stream, 3000)] == [note["id"] for note in notes(3000)]
    stream.close()


def test_an_export_appears_whole_or_not_at_all(own_rig, sender, tmp_path):
    sender.send(notes(3))
    with pytest.raises(wakelog.BadInput):
        own_rig.client.export("since:banana", "jsonl", tmp_path / "bad.jsonl")
    size = own_rig.client.export("type:note.made", "jsonl", tmp_path / "notes.jsonl")
    [file] = tmp_path.iterdir()
    assert file.stat().st_size == size
    assert {json.loads(line)["id"] for line in file.read_text().splitlines()} == {"n/0", "n/1", "n/2"}


def test_the_async_client_reads_the_same_in_one_loop_after_another(rig):
    client = wakelog.AsyncClient(rig.site.url, rig.owner.key)
    rig.company.service.report(*notes(2))

    async def read():
        stream = client.stream("type:note.made", after=0)
        first = await anext(stream)
        await stream.aclose()
        found = [event.id async for event in client.search("type:note.made")]
        return first.id, found, (await client.stats("type:note.made"))[0].count

    assert asyncio.run(read()) == asyncio.run(read()) == ("n/0", ["n/1", "n/0"], 2)
