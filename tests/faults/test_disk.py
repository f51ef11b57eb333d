"""A disk that fills, tears writes or fails to sync, under SQLite and the archive."""

import pytest

from tests.support.ledger import NO_EXPORT_LIMIT, OURS, Ledger
from tests.support.site import eventually

pytestmark = pytest.mark.parametrize("backend", ["sqlite"], indirect=True)


@pytest.fixture
def node(new_node, shim):
    return new_node(*NO_EXPORT_LIMIT, data=shim.folder / "data")


@pytest.fixture
def ledger(node, shim):
    ledger = Ledger(node.init())
    node.start(env=shim.environment)
    assert ledger.send(ledger.events(50, days=100) + ledger.events(50))
    ledger.check()
    return ledger


def test_a_full_disk_refuses_events_keeps_serving_and_recovers_when_freed(node, shim, ledger):
    owner = ledger.owner
    with shim.failing("full"):
        with ledger.traffic(1, 100, pause=0.01):
            eventually(lambda: len(ledger.unanswered) > 10)
        assert "disk is full" in owner.refused(503, "POST", "/events", ledger.events(100))
        assert owner.ids("category:task -is:audit")
        assert node.http.get(f"{node.url}/healthz").status_code == 200
        assert node.http.get(node.url).headers["location"].startswith("/sign-in")
    ledger.check()

    node.kill()
    with shim.failing("full"):
        refused = node.command("serve", "--port", 0, env=shim.environment)
    assert (refused.returncode, refused.stdout, "cannot be opened" in refused.stderr) == (1, "", True)
    node.start()
    ledger.check()
    node.process.terminate()
    assert "setup" not in node.process.communicate()[0]


def test_no_event_is_acknowledged_without_a_sync_and_a_failing_disk_loses_none(node, shim, ledger):
    for fault in "syncs", "writes":
        with shim.failing(fault):
            assert not ledger.send(ledger.events(1))
            assert not ledger.send(ledger.events(200))
        with shim.failing(fault, percent=30 if fault == "syncs" else 1), ledger.traffic(1, 20, pause=0.01):
            eventually(lambda: shim.control.failed > 10, 60)
    # What is in memory must not be what makes it right.
    node.kill()
    node.start()
    ledger.check()
    assert node.command("check").returncode == 0


def test_events_stay_hot_until_their_archive_file_is_written_and_synced(new_node, shim):
    node = new_node(*NO_EXPORT_LIMIT, "--archive", str(shim.folder))
    ledger = Ledger(node.init())
    node.start(env=shim.environment)
    assert ledger.send(ledger.events(50, days=100))
    for fault in "full", "syncs":
        with shim.failing(fault):
            assert "archive cannot be written" in ledger.owner.refused(503, "POST", "/retention/run")
        assert ledger.owner.ids(f"{OURS} is:archived") == []

    assert ledger.owner.post("/retention/run")["archived"] == 45
    assert len(list(shim.folder.glob("*/*"))) == 1
    ledger.check()


def test_a_backup_to_a_full_disk_says_so_and_leaves_no_file(new_node, shim):
    node = new_node()
    node.init()
    with shim.failing("full"):
        done = node.command("backup", "--output", shim.folder / "b.zip", env=shim.environment)
    assert (done.returncode, "No space left" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert list(shim.folder.iterdir()) == []
