"""What each release stored opens, whole. The archives here are never made again."""

import json
import shutil
import subprocess
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

import wakelog
from tests.stored.make import everything
from tests.support import installs
from tests.support.retention import sign_off
from tests.support.site import Api, Site
from wakelog.audit.checkpoints import VerifierKey
from wakelog.model.times import system_clock
from wakelog.operations.check import check
from wakelog.storage.settings import Settings

FOLDER = Path(__file__).parent
RELEASES = sorted(path.name.removesuffix("-sqlite.tar.xz") for path in FOLDER.glob("*-sqlite.tar.xz"))


@pytest.fixture(params=RELEASES)
def release(request, backend, tmp_path):
    shutil.unpack_archive(FOLDER / f"{request.param}-{backend}.tar.xz", tmp_path, filter="data")
    return SimpleNamespace(folder=tmp_path, **json.loads((tmp_path / "facts.json").read_text()))


@contextmanager
def opened(release, settings):
    """With the clock at the moment of storing, so that retention and deadlines leave it as it was."""
    site = Site(settings)
    site.clock.ahead = datetime.fromisoformat(release.time) - system_clock()
    site.clock.advance(seconds=settings.export_interval)
    with closing(site.start()):
        company = SimpleNamespace(owner=Api(site, release.key))
        assert without_new_fields(everything(company), release.seen) == release.seen
        key = VerifierKey.read(release.seen["key"]["key"])
        installs.verified_against(company, key.open((release.folder / "checkpoint").read_text()))
        yield company
    assert [finding for finding in check(settings) if finding.faults] == []


def without_new_fields(now, then):
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: without_new_fields(now[name], then[name]) for name in then.keys() & now.keys()}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_new_fields, now, then))
    return now


def test_this_version_has_been_stored():
    assert wakelog.__version__ in RELEASES


def test_its_database_archive_and_spool_open(release, new_database, request, spool_root):
    if db := new_database():
        psql = request.getfixturevalue("postgres").programs / "psql"
        load = [psql, "--quiet", "--set", "ON_ERROR_STOP=1", "--file", release.folder / "database.sql", db]
        subprocess.run(load, check=True, capture_output=True)
    shutil.copytree(release.folder / "spool", spool_root, dirs_exist_ok=True)

    with opened(release, Settings(release.folder / "data", db)) as company:
        owner = company.owner
        assert owner.report({"id": "d1", "type": "deployment.completed", "note": "Release 1"})["duplicates"]
        # Taking events out of the index works only if their terms are still made in the same way.
        sign_off(company, "erase", "walrus OR 退款")
        assert owner.ids("walrus OR 退款") == []
        with wakelog.Agent(owner.site.url, owner.key) as agent:
            assert agent.flush(30)
        assert owner.ids("type:note.spooled größe") == [release.spooled]


def test_its_backup_restores(release, new_database):
    settings = Settings(release.folder / "restored", new_database())
    storage = ["--data", settings.data, *(["--db", settings.db] if settings.db else [])]
    assert installs.wakelog("restore", release.folder / "backup.zip", *storage).returncode == 0
    with opened(release, settings) as company:
        assert len(company.owner.ids("type:admin.restored")) == 1


def test_its_bundle_verifies(release):
    files = release.folder / "bundle.jsonl", "--checkpoint", release.folder / "checkpoint"
    done = installs.wakelog("verify", *files, "--key", release.seen["key"]["key"])
    assert done.returncode == 0, done.stderr
