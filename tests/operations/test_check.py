import shutil
from contextlib import closing

import pytest

from tests.support.installs import fill, wakelog
from tests.support.random_log import RandomLog
from tests.support.site import Site
from wakelog.log import ids, rows
from wakelog.model.events import encode
from wakelog.model.times import system_clock
from wakelog.operations.backup import back_up
from wakelog.operations.check import check
from wakelog.operations.restore import restore
from wakelog.retention.steps import index_entry
from wakelog.rules import RULES
from wakelog.storage import bodies, index
from wakelog.storage.database import Database
from wakelog.storage.settings import Settings
from wakelog.storage.transaction import Transaction

A_HOT_EVENT = "seq = 500"


@pytest.fixture(scope="module")
def sound(new_database, tmp_path_factory):
    settings = Settings(tmp_path_factory.mktemp("sound"), new_database())
    with closing(Site(settings).start()) as site:
        fill(site.new_company("Acme"))
    return settings


@pytest.fixture
def install(sound, new_database, tmp_path):
    return Settings(shutil.copytree(sound.data, tmp_path / "data"), sound.db and new_database(sound.db))


def harm(settings, change):
    with closing(Database(settings, writing=True)) as database, database.writing() as connection:
        tx = Transaction(connection, 1, system_clock(), RULES)
        tx.sql(change) if isinstance(change, str) else change(tx)


def found(settings):
    return {finding.part: " ".join(finding.faults) for finding in check(settings) if finding.faults}


def event_at(tx, seq):
    return rows.decode_event(rows.json_by_seq(tx, [seq])[seq][0])


def forget_an_id(tx):
    ids.forget(tx, ["hot500"])


def unindex(tx):
    index.remove(tx, [index_entry(event_at(tx, 500))])


def index_other_words(tx):
    unindex(tx)
    *place, terms = index_entry(event_at(tx, 500))
    index.add(tx, [(*place, terms.replace("completed", "failed"))])


def drop_a_segment(tx):
    tx.sql(f"DROP TABLE {next(index.slices(tx, index.EVERYTHING)).segment.table}")


def reword_an_entry(tx):
    event = event_at(tx, ids.seqs_of(tx, ["d7"])["d7"])
    event.note = event.note.upper()
    tx.sql("UPDATE events SET body = ? WHERE seq = ?", (bodies.pack(encode(event)), event.seq))


def cut_off_the_tail(tx):
    tx.sql("UPDATE companies SET audit_size = audit_size - 1")


def test_a_sound_install_passes_while_it_serves(new_site):
    site = new_site()
    log = RandomLog(7, site.clock())
    site.new_company().service.post("/events", [log.event() for _ in range(2100)])
    fill(site.new_company())
    assert found(site.settings) == {}


@pytest.mark.parametrize(
    ("change", "part", "words"),
    [
        ("DROP INDEX keys_by_hash", "database", "lacks its index keys_by_hash"),
        ("DROP TABLE throttles", "database", "throttles is missing"),
        (f"UPDATE events SET body = 'junk' WHERE {A_HOT_EVENT}", "events", "seq 500 cannot be read"),
        (f"UPDATE events SET task = 'other' WHERE {A_HOT_EVENT}", "events", "its row's task"),
        (f"DELETE FROM events WHERE {A_HOT_EVENT}", "events", "1 cannot be found"),
        (forget_an_id, "events", "by its id"),
        ("UPDATE companies SET last_seq = last_seq - 1", "events", "past the log's counter"),
        (unindex, "index", "does not match its events"),
        (index_other_words, "index", "does not match its events"),
        (drop_a_segment, "index", "terms_1_"),
        ("UPDATE segments SET latest = latest - 1", "index", "pass some over"),
        ("UPDATE rollups SET tokens = tokens + 1 WHERE label = 'designer'", "rollups", "days from 20"),
        ("DELETE FROM rollups WHERE hours = 24 AND label = 'm'", "rollups", "do not match"),
        ("UPDATE archive_files SET latest = latest - 1", "archive", "other times or events"),
        (reword_an_entry, "tree", "was changed"),
        ("DELETE FROM audit_leaves WHERE leaf = 66", "tree", "entry 66 is missing"),
        ("UPDATE audit_leaves SET salt = NULL WHERE leaf = 20", "tree", "Entry 20 is gone"),
        ("UPDATE audit_nodes SET hash = 'junk'", "tree", "entries 0 to 63"),
        (cut_off_the_tail, "tree", "cut-off tail"),
    ],
)
def test_damage_in_the_database_is_named(install, change, part, words):
    harm(install, change)
    assert words in found(install)[part]


def test_damaged_and_missing_files_are_named_by_the_command(install):
    options = ["--data", install.data, *(["--db", install.db] if install.db else [])]
    done = wakelog("check", *options)
    assert (done.returncode, done.stdout.count(": ok\n")) == (0, 6)

    first, second = install.data.glob("archive/*/*")
    first.write_bytes(first.read_bytes()[:-1])
    second.unlink()
    (install.data / "signing-key.pem").unlink()
    done = wakelog("check", *options)
    assert done.returncode == 1
    assert f"acme archive: The archive file 1/{first.name} is damaged.\n" in done.stdout
    assert f"{second.name} is missing" in done.stdout
    assert "acme tree: The trail's signing key is not at" in done.stdout
    assert "acme index: ok" in done.stdout


def test_a_backup_and_a_restore_mend_the_index_and_the_rollups(install, tmp_path):
    for change in (unindex, "DELETE FROM rollups"):
        harm(install, change)
    assert set(found(install)) == {"index", "rollups"}
    back_up(install, tmp_path / "backup.zip")
    restore(tmp_path / "backup.zip", mended := Settings(tmp_path / "mended"))
    assert found(mended) == {}


def test_a_damaged_sqlite_page_is_named(tmp_path):
    settings = Settings(tmp_path / "data")
    with closing(Site(settings).start()) as site:
        fill(site.new_company())
    with settings.sqlite_file.open("r+b") as file:
        file.seek(settings.sqlite_file.stat().st_size // 8192 * 4096)
        file.write(b"\xff" * 4096 * 4)
    assert "database" in found(settings)
