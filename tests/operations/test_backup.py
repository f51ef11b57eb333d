import json
import signal
import stat
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest

from tests.support import trail
from tests.support.installs import at, fill, seen, verified_against, wakelog
from tests.support.retention import aged, archive_paths, files_holding, sign_off
from tests.support.s3 import BUCKET
from tests.support.site import Site
from wakelog.audit.faults import Fault
from wakelog.model.problems import BadInput, Conflict, NotFound, Unavailable
from wakelog.operations import backup_file
from wakelog.operations.backup import back_up
from wakelog.operations.check import check
from wakelog.operations.restore import restore
from wakelog.operations.snapshot import DERIVED, Snapshot, snapshot
from wakelog.storage.schema import metadata
from wakelog.storage.settings import Settings

KILLED_AT = """
import os, signal, sys, wakelog.cli, {module}
{module}.{name} = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
wakelog.cli.main()
"""


@pytest.fixture(scope="module")
def saved(new_database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    with closing(Site(Settings(folder / "data", new_database())).start()) as site:
        company, other = site.new_company(), site.new_company()
        other.service.report(aged(100, "theirs"))
        checkpoint, view, path = fill(company), seen(company), folder / "backup.zip"
        back_up(site.settings, path)
        yield SimpleNamespace(**locals())


@pytest.fixture
def target(new_database, tmp_path):
    return Settings(tmp_path / "restored", new_database())


def storage(settings):
    return ["--data", settings.data, *(["--db", settings.db] if settings.db else [])]


def killed_at(function, *arguments):
    module, name = function.split(":")
    command = [sys.executable, "-c", KILLED_AT.format(module=module, name=name), *map(str, arguments)]
    assert subprocess.run(command, capture_output=True).returncode == -signal.SIGKILL


def faults(settings):
    return [finding for finding in check(settings) if finding.faults]


@pytest.mark.parametrize("onto", ["sqlite", "postgres"])
def test_a_restored_install_shows_what_the_first_did_on_either_database(
    saved, onto, postgres, new_site, tmp_path
):
    target = Settings(tmp_path / "restored", postgres.new_database() if onto == "postgres" else None)
    done = wakelog("restore", saved.path, *storage(target))
    assert "revocations and erasures" in done.stdout, done.stderr
    assert not [path for path in [target.data, *target.data.rglob("*")] if path.stat().st_mode & 0o077]
    assert faults(target) == []

    site = new_site(data=target.data, db=target.db)
    company, other = at(site, saved.company), at(site, saved.other)
    assert seen(company) == saved.view
    assert other.owner.ids("category:task") == ["theirs"]
    assert [len(each.owner.search("type:admin.restored")) for each in (company, other)] == [1, 1]
    assert verified_against(company, saved.checkpoint).checkpoint.origin != saved.checkpoint.origin
    assert company.owner.report({"id": "after", "type": "task.created"})["accepted"] == 1


def test_every_declared_table_is_in_a_snapshot_or_is_derived(saved):
    with snapshot(saved.site.settings) as source:
        copied = {part.table for part in source.parts()}
        holding = {name for name in metadata.tables if source.reader.sql(f"SELECT 1 FROM {name} LIMIT 1")}
    assert holding - copied == set(DERIVED)


def test_a_backup_under_load_is_private_and_holds_all_that_was_acknowledged_before_it(
    new_site, target, tmp_path
):
    company, path = new_site().new_company(), tmp_path / "backup.zip"
    company.service.report(aged(0, "n0"))
    with ThreadPoolExecutor() as pool:
        taking = pool.submit(wakelog, "backup", "--output", path, *storage(company.site.settings))
        for number in range(1, 2_000):
            if not wait([taking], timeout=0.01).not_done:
                break
            company.service.report(aged(0, f"n{number}", sensitive=True))
    assert "Saved" in taking.result().stdout, taking.result().stderr
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    company.service.report(*trail.deployments(1))
    later = trail.checkpoint(company)

    restore(path, target)
    assert faults(target) == []
    restored = at(new_site(data=target.data, db=target.db), company)
    ids = restored.owner.ids("category:task")
    assert ids
    assert set(ids) == {f"n{number}" for number in range(len(ids))}
    # This backup is from before the install had a key.
    with pytest.raises(Fault, match="new origin"):
        verified_against(restored, later)


def test_an_erasure_waits_for_a_backup_that_has_begun(new_site, target, tmp_path, monkeypatch):
    company, parts, erasures = new_site().new_company(), Snapshot.parts, []
    company.service.report(aged(100, "leak", note="hunter2"), aged(100, "kept"))
    company.owner.post("/retention/run")
    with ThreadPoolExecutor() as pool:

        def parts_while_erasing(source):
            erasures.append(pool.submit(sign_off, company, "erase", "hunter2"))
            assert wait(erasures, timeout=0.7).not_done
            return parts(source)

        monkeypatch.setattr(Snapshot, "parts", parts_while_erasing)
        back_up(company.site.settings, tmp_path / "before.zip")
        erasures[0].result()
    monkeypatch.undo()

    back_up(company.site.settings, tmp_path / "after.zip")
    restore(tmp_path / "after.zip", target)
    assert files_holding(target.data, "hunter2") == []
    restore(tmp_path / "before.zip", earlier := Settings(tmp_path / "earlier"))
    assert faults(earlier) == []
    assert files_holding(earlier.data, "hunter2")


def test_a_backup_that_fails_or_is_killed_leaves_the_last_one_in_place(new_site, tmp_path):
    company, path = new_site().new_company(), tmp_path / "backup.zip"
    settings = company.site.settings
    company.service.report(aged(100))
    company.owner.post("/retention/run")
    back_up(settings, path)
    before = path.read_bytes()

    killed_at("wakelog.operations.snapshot:Snapshot.content", "backup", "--output", path, *storage(settings))
    (partial,) = tmp_path.glob(".*.partial")
    with pytest.raises(BadInput, match="cut short"):
        restore(partial, Settings(tmp_path / "restored"))
    partial.unlink()

    archive_paths(company)[0].write_bytes(b"damaged")
    with pytest.raises(Unavailable, match="is damaged"):
        back_up(settings, path)
    assert path.read_bytes() == before
    assert not list(tmp_path.glob(".*"))


def test_no_cut_or_changed_byte_gives_other_content(saved, tmp_path):
    def content(path):
        with backup_file.opened(path) as backup:
            backup.verify()
            return backup.manifest

    whole, expected, path = saved.path.read_bytes(), content(saved.path), tmp_path / "harmed.zip"
    refusals = 0
    for place in [*range(0, len(whole), len(whole) // 100), *range(len(whole) - 300, len(whole))]:
        path.write_bytes(whole[:place])
        with pytest.raises(BadInput, match="cut short"):
            content(path)
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        refusals += 1
        with suppress(BadInput):
            assert content(path) == expected
            refusals -= 1
    assert refusals > 100


@pytest.mark.parametrize(
    ("change", "refusal"),
    [({"format": 2}, "Upgrade"), ({"revision": "9999"}, "Upgrade"), ({"digests": {"x": "0"}}, "damaged")],
)
def test_a_newer_or_incomplete_backup_is_refused_before_anything_is_written(saved, target, change, refusal):
    path = target.data.with_name("changed.zip")
    with zipfile.ZipFile(saved.path) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            changed = name == "manifest.json" and json.dumps(json.loads(old.read(name)) | change)
            new.writestr(name, changed or old.read(name))
    with pytest.raises(BadInput, match=refusal):
        restore(path, target)
    assert not target.data.exists()


def test_nothing_is_overwritten(saved, target, new_database, tmp_path):
    restore(saved.path, target)
    with pytest.raises(Conflict, match="already holds a Wakelog install"):
        restore(saved.path, target)
    with pytest.raises(Conflict, match="already holds files"):
        restore(saved.path, Settings(tmp_path / "third", new_database(), str(target.data / "archive")))
    (notes := tmp_path / "notes.txt").write_text("Mine.")
    with pytest.raises(Conflict, match="another signing key"):
        restore(saved.path, Settings(tmp_path / "fourth", signing_key=notes))
    with pytest.raises(Conflict, match="not a Wakelog backup"):
        back_up(target, notes)
    assert notes.read_text() == "Mine."
    assert faults(target) == []


def test_a_backup_that_would_lack_the_signing_key_is_refused(saved, tmp_path):
    settings = saved.site.settings
    with pytest.raises(NotFound, match="--signing-key"):
        back_up(
            Settings(settings.data, settings.db, signing_key=tmp_path / "none.pem"), tmp_path / "backup.zip"
        )


def test_a_mistyped_address_is_not_taken_for_an_empty_install(target, tmp_path):
    done = wakelog("backup", "--output", tmp_path / "backup.zip", *storage(target))
    assert (done.returncode, "--data or --db" in done.stderr) == (1, True)
    assert not (tmp_path / "backup.zip").exists()


def test_a_killed_restore_cannot_be_served_and_can_be_run_again(saved, target, new_site):
    killed_at("wakelog.operations.restore:start_new_origin", "restore", saved.path, *storage(target))
    with pytest.raises(Unavailable, match="did not finish"):
        new_site(data=target.data, db=target.db)
    restore(saved.path, target)
    assert seen(at(new_site(data=target.data, db=target.db), saved.company)) == saved.view


def test_an_archive_goes_into_a_bucket_and_out_of_one(saved, s3, new_node, tmp_path):
    node = new_node(archive := f"--archive=s3://{BUCKET}/{tmp_path.name}")
    assert node.command("restore", saved.path, archive).returncode == 0
    assert not (node.data / "archive").exists()
    assert node.command("backup", "--output", tmp_path / "backup.zip", archive).returncode == 0
    restore(tmp_path / "backup.zip", folder := Settings(tmp_path / "folder"))
    assert faults(folder) == []
    assert files_holding(folder.data / "archive", "walrus")
