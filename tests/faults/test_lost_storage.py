"""The database or the object store goes away under a running server, and comes back."""

import signal
import socket

import pytest

from tests.support.ledger import OURS, Ledger
from tests.support.postgres import new_cluster
from tests.support.s3 import BUCKET
from tests.support.site import eventually
from wakelog.model.ids import new_id
from wakelog.storage.database import driver_of

on_sqlite = pytest.mark.parametrize("backend", ["sqlite"], indirect=True)


def crash(cluster):
    cluster.process.send_signal(signal.SIGQUIT)
    cluster.process.wait()
    cluster.process = None


@on_sqlite
def test_while_postgresql_is_down_requests_get_503_and_then_all_goes_on(new_site):
    with new_cluster() as cluster:
        site = new_site(db=cluster.new_database(), export_interval=0)
        company = site.new_company()
        ledger, cookie = Ledger(company.owner), {"Cookie": "=".join(company.cookie())}
        with ledger.traffic(1, 20, pause=0.01):
            ledger.wait_for_more(100)
            crash(cluster)
            eventually(lambda: len(ledger.unanswered) > 4)
            for path in "/events", "/stats", "/stream", "/agents", "/export", "/audit/checkpoint":
                assert "database is not available" in company.owner.refused(503, "GET", path)
            assert site.http.get(site.url, headers=cookie).status_code == 503
            assert site.http.get(f"{site.url}/healthz").status_code == 200
            cluster.start()
            ledger.wait_for_more(100)
        ledger.check()

        with (
            site.store.database.reading() as connection,
            socket.fromfd(driver_of(connection).fileno(), socket.AF_INET, socket.SOCK_STREAM) as link,
        ):
            probes = link.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPCNT)
            interval = link.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL)
        assert probes * interval <= 30, "A host that vanished would not be noticed."
        site.stop()


@on_sqlite
@pytest.mark.parametrize("name", ["wakelog.db", "wakelog.db-wal"])
def test_nothing_is_acknowledged_into_a_file_that_was_removed(new_site, tmp_path, name):
    site = new_site(export_interval=0)
    ledger, path = Ledger(site.new_company().owner), site.settings.data / name
    assert ledger.send(ledger.events(20))

    path.rename(tmp_path / "elsewhere")
    assert f"{name} was removed" in ledger.owner.refused(503, "POST", "/events", ledger.events(1))
    (tmp_path / "elsewhere").rename(path)
    assert ledger.send(ledger.events(20))
    ledger.check()


@on_sqlite
def test_without_the_object_store_hot_events_are_served_and_none_is_lost(s3_server, s3, new_node):
    node = new_node("--archive", f"s3://{BUCKET}/{new_id()}", "--export-interval", "0")
    ledger = Ledger(node.init())
    owner = ledger.owner
    node.start()
    assert ledger.send(ledger.events(20, days=100))
    assert owner.post("/retention/run")["archived"] == 18

    with s3_server.down():
        assert ledger.send(ledger.events(20, days=100) + ledger.events(20))
        assert len(owner.ids(f"{OURS} -is:archived")) == 42
        assert "archive cannot be read" in owner.refused(503, "GET", "/events", q=OURS, limit=1000)
        assert "archive cannot be" in owner.refused(503, "POST", "/retention/run")
        assert "archive cannot be" in owner.get("/retention/status")["failure"]

    assert owner.post("/retention/run")["archived"] == 18
    assert owner.get("/retention/status")["failure"] is None
    ledger.check()
