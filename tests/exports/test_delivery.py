import asyncio
import json
import os
import threading

import httpx
import pytest

from tests.support.exports import export, pages_of, rows_of
from tests.support.site import eventually
from tests.support.trail import deployments, lines_of, verifier_key
from wakelog.exports import views
from wakelog.model.problems import Unavailable

TASKS = [{"id": f"t{n}", "type": "task.completed"} for n in range(3)]


@pytest.fixture
def scanning(monkeypatch):
    """`scanning(2, then)`: exports read two pages of one event, and then await `then()`."""

    def patch(pages, then):
        async def scan(*_, **__):
            for _ in range(pages):
                yield [b'{"id":"t0"}']
            await then()

        monkeypatch.setattr(views, "scan", scan)

    return patch


async def fail():
    raise Unavailable("An archive file is missing.")


def test_120001_events_come_whole_and_in_small_pieces(company, site):
    for start in range(0, 120_001, 10_000):
        numbers = range(start, min(start + 10_000, 120_001))
        company.service.report(*({"id": f"{n:06}", "type": "task.completed"} for n in numbers))

    async def read():
        sizes, ids = [], []
        chunks = await views.export(site.store, caller, "category:task", "jsonl", None)
        rest = b""
        async for chunk in chunks:
            *lines, rest = (rest + chunk).split(b"\n")
            sizes.append(len(chunk))
            ids += (json.loads(line)["id"] for line in lines)
        return max(sizes), ids

    caller = company.owner.caller
    largest, ids = site.run(read())
    assert ids == [f"{n:06}" for n in reversed(range(120_001))]
    assert largest < 5_000_000


def test_each_member_exports_once_a_minute_and_a_refusal_uses_nothing(company, site):
    company.owner.refused(400, "GET", "/export", q="since:banana")
    assert "format" in company.owner.refused(400, "GET", "/export", format="xlsx")
    company.owner.refused(400, "GET", "/export", tz="Mars/Olympus")
    first, second = (company.owner.request("GET", "/export", format="csv") for _ in range(2))
    assert (first.status_code, second.status_code) == (200, 429)
    assert first.headers["content-disposition"].endswith('.csv"')
    assert 50 < int(second.headers["retry-after"]) <= 60
    assert company.member().request("GET", "/export").status_code == 200
    site.clock.advance(seconds=60)
    assert company.owner.request("GET", "/export").status_code == 200


def test_the_interval_can_be_lifted(new_site):
    owner = new_site(export_interval=0).new_company().owner
    assert [owner.request("GET", "/export").status_code for _ in range(2)] == [200, 200]


def test_an_export_holds_only_what_its_maker_may_see(company):
    company.service.report(*({"id": id, "type": "task.started", "agent": id} for id in ("ours", "theirs")))
    limited = lines_of(export(company.member("lim", agents=["ours"]), "jsonl", "-category:agent"))
    assert [event["id"] for event in limited] == ["ours"]
    assert not {"admin", "audit"} & {row["category"] for row in rows_of(export(company.member(), "csv"))}
    barred = [company.member(name, permissions={name: False}) for name in ("export", "log")]
    for api in (*barred, company.agent(), company.service):
        api.refused(403, "GET", "/export")


def test_only_an_export_that_holds_audit_entries_goes_on_record(company):
    company.service.report(*TASKS, *deployments(1))
    member = company.member()
    export(member, "jsonl", "category:task")
    export(member, "csv", "category:task,deployment")
    (entry,) = company.owner.search("type:audit.exported")
    assert entry["actor"]["id"] == member.id
    assert entry["payload"] == {"format": "csv", "query": "category:task,deployment"}


def test_an_export_of_nothing_is_still_a_file(company):
    assert export(company.owner, "jsonl", "nothing") == b""
    assert export(company.owner, "csv", "nothing").decode("utf-8-sig").startswith("id,time,")
    assert "No events match" in pages_of(export(company.owner, "pdf", "since:1d until:2d"))[0]


@pytest.mark.parametrize("format", ["jsonl", "csv", "pdf"])
def test_a_failure_before_the_first_byte_is_a_refusal_and_uses_nothing(company, scanning, format):
    scanning(0, fail)
    for _ in range(2):
        assert "archive file" in company.owner.refused(503, "GET", "/export", format=format)


def test_a_broken_download_cannot_pass_for_whole_and_uses_nothing(company, scanning, as_, tmp_path):
    scanning(2, fail)
    received = b""
    with pytest.raises(httpx.RemoteProtocolError), company.owner.stream("/export") as response:
        for chunk in response.iter_bytes():
            received += chunk
    assert received.startswith(b'{"id":"t0"}\n{"id":"t0\nTHE EXPORT FAILED HERE')
    (folder := tmp_path / "out").mkdir()
    for ran in (as_(company.owner)("export", "--output", folder / "all.jsonl"), as_(company.owner)("export")):
        assert (ran.status, ran.out) == (1, "")
        assert "broke" in ran.err
    assert list(folder.iterdir()) == []


def test_an_abandoned_export_uses_nothing(company, scanning):
    scanning(2, lambda: asyncio.sleep(60))
    with company.owner.stream("/export") as response:
        pieces = response.iter_bytes()
        assert next(pieces) == b'{"id":"t0'
        company.owner.refused(429, "GET", "/export")
        pieces.close()
    scanning(1, lambda: asyncio.sleep(0))
    assert eventually(lambda: company.owner.request("GET", "/export").status_code == 200)


def test_taking_a_member_away_breaks_off_their_download(company, scanning):
    member, removed = company.member(), threading.Event()
    scanning(2, lambda: asyncio.to_thread(removed.wait, 30))
    with pytest.raises(httpx.RemoteProtocolError), member.stream("/export") as response:
        company.owner.delete(f"/members/{member.id}")
        eventually(lambda: member.request("GET", "/events").status_code == 401)
        removed.set()
        response.read()


def test_the_command_saves_by_the_files_ending_and_shows_the_wait(company, site, as_, tmp_path):
    company.service.report(*TASKS)
    wakelog = as_(company.owner)
    assert "Saved" in wakelog("export", "category:task", "--output", tmp_path / "tasks.csv").err
    assert [row["id"] for row in rows_of((tmp_path / "tasks.csv").read_bytes())] == ["t2", "t1", "t0"]
    assert "Try again in" in wakelog("export", "category:task").err
    site.clock.advance(seconds=58)
    waited = wakelog("export", "category:task", "--wait")
    assert [event["id"] for event in waited.lines] == ["t2", "t1", "t0"]
    site.clock.advance(seconds=60)
    assert wakelog("export", "--format", "bundle", "--output", tmp_path / "trail").status == 0
    assert wakelog("verify", tmp_path / "trail", "--key", verifier_key(company).text).status == 0


def test_the_command_refuses_an_output_that_is_no_place_for_a_file(company, as_, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "not a plain file" in as_(company.owner)("export", "--output", tmp_path / "pipe").err
    assert "no folder" in as_(company.owner)("export", "--output", tmp_path / "absent" / "all.csv").err


@pytest.mark.parametrize(
    ("format", "media_type"),
    [("jsonl", "application/x-ndjson"), ("csv", "text/csv; charset=utf-8"), ("pdf", "application/pdf")],
)
def test_each_format_has_its_own_media_type(company, format, media_type):
    reply = company.owner.request("GET", "/export", format=format)
    assert reply.headers.get_list("content-type") == [media_type]
