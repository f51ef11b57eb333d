import hashlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.support.pages import words
from tests.support.retention import aged, archive_paths, sign_off
from tests.support.s3 import BUCKET
from wakelog.model.ids import new_id
from wakelog.model.problems import Unavailable
from wakelog.retention import job, signoffs, steps
from wakelog.storage.archive import catalog
from wakelog.storage.archive.shelf import Shelf, check_address
from wakelog.storage.settings import Settings
from wakelog.storage.store import Store


def assert_every_read_fails(company, cause):
    for path in ("/events", "/events/old", "/stats"):
        assert cause in company.owner.refused(503, "GET", path)
    assert company.owner.ids("category:task -is:archived") == ["new"]


def flip_a_bit(content):
    return content[:40] + bytes([content[40] ^ 1]) + content[41:]


@pytest.mark.parametrize("harm", [None, flip_a_bit, lambda content: content[:-1]])
def test_a_missing_or_damaged_file_is_an_error_until_it_is_restored(company, harm):
    company.service.report(aged(100, "old"), aged(1, "new"))
    company.owner.post("/retention/run")
    assert company.owner.ids("category:task") == ["new", "old"]
    (path,) = archive_paths(company)
    content = path.read_bytes()
    listed = {file.name: file.sha256 for file in company.read(catalog.every_live_file)}
    assert listed[f"{company.number}/{path.name}"] == hashlib.sha256(content).hexdigest()

    path.write_bytes(harm(content)) if harm else path.unlink()
    assert_every_read_fails(company, f"{path.name} is {'damaged' if harm else 'missing'}")
    assert company.page("/settings/compliance").status_code == 200

    path.write_bytes(content)
    assert company.owner.ids("category:task") == ["new", "old"]


def test_an_unwritable_archive_loses_nothing_and_shows_until_it_is_mended(new_site, tmp_path):
    (obstacle := tmp_path / "archive").touch()
    company = new_site(archive=str(obstacle)).new_company()
    company.service.report(aged(100, "old"))

    assert "cannot be written" in company.owner.refused(503, "POST", "/retention/run")
    assert company.owner.ids("category:task -is:archived") == ["old"]
    assert "cannot be written" in company.owner.get("/retention/status")["failure"]
    assert "Retention failed" in words(company.page("/settings/compliance").text)

    obstacle.unlink()
    assert company.owner.post("/retention/run")["archived"] == 1
    assert company.owner.get("/retention/status")["failure"] is None


def test_searches_stay_whole_while_files_are_replaced(company, monkeypatch):
    monkeypatch.setattr(steps, "HOT_EVENTS", 10)
    company.service.report(*(aged(100 + number) for number in range(60)))
    expected = company.owner.ids("category:task")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(company.owner.post, "/retention/run")
        while not running.done():
            assert company.owner.ids("category:task") == expected
    assert running.result()["archived"] == 60


def test_a_read_whose_file_is_replaced_under_it_starts_again(company, monkeypatch):
    company.service.report(aged(100, "old"))
    company.owner.post("/retention/run")
    company.service.report(aged(101, "other"))
    open_file = Shelf.open

    def merge_first(shelf, file):
        monkeypatch.undo()
        company.owner.post("/retention/run")
        return open_file(shelf, file)

    monkeypatch.setattr(Shelf, "open", merge_first)
    assert company.owner.get("/events/old")["archived"]


def test_work_that_stops_at_any_write_resumes_with_no_loss_or_repeat(new_site, monkeypatch):
    site, write = new_site(), Store.write
    for allowed in range(100):
        company = site.new_company()
        company.service.report(aged(200, "expires"), aged(100, "leak", note="x"))
        company.owner.post("/retention/run")
        company.service.report(aged(95, "cools"))
        company.owner.patch("/settings/retention", {"archive_days": 50})
        signoff = company.owner.post("/signoffs", {"action": "erase", "q": "id:leak", "reason": "It leaked."})
        company.write(signoffs.approve, company.owner.caller, signoff["id"])
        writes = iter(range(allowed))

        async def write_or_stop(store, number, change, *args, writes=writes, **kwargs):
            if change.__module__.startswith("wakelog.retention") and next(writes, None) is None:
                raise job.Interrupted("Stopped.")
            return await write(store, number, change, *args, **kwargs)

        with monkeypatch.context() as patch:
            patch.setattr(Store, "write", write_or_stop)
            whole = company.owner.request("POST", "/retention/run").is_success
        assert company.owner.ids("category:task")[:2] == ["cools", "leak"]
        company.owner.post("/retention/run")

        events = company.owner.search("category:task")
        assert [(event["id"], event["archived"], "note" in event) for event in events] == [
            ("cools", True, False),
            ("leak", True, False),
        ]
        assert len(company.owner.search("type:audit.purged")) == 2
        (path,) = archive_paths(company)
        assert list(path.parent.iterdir()) == [path]
        if whole:
            break
    assert 10 < allowed < 99


def test_the_archive_can_be_a_bucket(s3, new_node):
    node = new_node("--archive", f"s3://{BUCKET}/{new_id()}")
    owner = node.init()
    node.start()
    company = SimpleNamespace(owner=owner)
    owner.report(aged(100, "old"), aged(101, "leak", note="hunter2"), aged(1, "new"))

    assert owner.post("/retention/run")["archived"] == 2
    assert owner.ids("hunter2") == ["leak"]
    sign_off(company, "erase", "hunter2")
    assert owner.ids("hunter2") == []
    assert owner.ids("category:task") == ["new", "old", "leak"]
    assert not (node.data / "archive").exists()

    (stored,) = s3.list_objects_v2(Bucket=BUCKET, Prefix=node.options[1].rpartition("/")[2])["Contents"]
    place = {"Bucket": BUCKET, "Key": stored["Key"]}
    s3.put_object(**place, Body=flip_a_bit(s3.get_object(**place)["Body"].read()))
    assert_every_read_fails(company, "damaged")
    s3.delete_object(**place)
    assert_every_read_fails(company, "missing")


def test_an_address_that_is_neither_a_folder_nor_a_bucket_is_refused_at_the_start(tmp_path):
    with pytest.raises(Unavailable, match="--archive takes"):
        check_address(Settings(tmp_path, archive="ftp://example/archive"))


def test_the_server_starts_without_duckdb():
    code = "import sys, wakelog.web.app as a; a.routes_in('api'); a.routes_in('pages'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "wakelog.retention.runs" in loaded.split()
    assert not {"duckdb", "s3fs"} & set(loaded.split())


def test_a_server_killed_while_archiving_and_ingesting_resumes_with_no_loss_or_repeat(new_node):
    node = new_node()
    owner = node.init()
    node.start()
    old = [aged(100 + number % 50, f"old{number}") for number in range(2 * steps.HOT_EVENTS + 1)]
    owner.report(*old)
    acknowledged = [event["id"] for event in old]

    with ThreadPoolExecutor() as pool:
        pool.submit(owner.request, "POST", "/retention/run")
        while not owner.get("/retention/status")["archive_events"]:
            owner.report(aged(0, id := f"new{len(acknowledged)}"))
            acknowledged.append(id)
        node.kill()
    node.start()
    owner.post("/retention/run")

    assert sorted(owner.ids("category:task")) == sorted(acknowledged)
    assert owner.get("/stats", q="is:archived")["items"][0]["count"] == len(old)
    assert len(list(node.data.glob("archive/*/*"))) == owner.get("/retention/status")["archive_files"]
