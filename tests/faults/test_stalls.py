"""Clients that stop sending or reading must not hold memory or a connection for ever."""

import socket
import sys
import time
from contextlib import ExitStack, suppress

import pytest

from tests.support.ledger import Ledger
from tests.support.site import eventually
from wakelog.log.tail import Tails
from wakelog.web import connections

pytestmark = pytest.mark.parametrize("backend", ["sqlite"], indirect=True)
PATIENCE = 0.5


@pytest.fixture
def site(new_site, monkeypatch):
    monkeypatch.setattr(connections, "PATIENCE_SECONDS", PATIENCE)
    return new_site()


@pytest.fixture
def connect(company):
    with ExitStack() as stack:

        def open_and_send(text):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", company.site.port), 20))
            client.sendall(text.replace("KEY", f"Authorization: Bearer {company.owner.key}").encode())
            return client

        yield open_and_send


def read_to_the_end(client):
    received = b""
    with suppress(ConnectionError):
        while more := client.recv(1 << 16):
            received += more
    return received


def test_a_request_that_is_never_finished_is_dropped_and_stores_nothing(company, connect):
    event = '{"type": "task.completed"}\n'
    post = (
        "POST /api/v1/{} HTTP/1.1\r\nKEY\r\nContent-Type: application/x-ndjson\r\nContent-Length: 99\r\n\r\n"
    )
    unfinished = [
        "",
        "GET /healthz HTT",
        post.format("events") + event,
        post.format("events?import=true") + event,
        post.format("agents") + "{",
    ]
    second = connect("GET /healthz HTTP/1.1\r\n\r\n")
    assert second.recv(12) == b"HTTP/1.1 200"
    second.sendall(b"GET /healthz HTT")
    for client in [second, *map(connect, unfinished)]:
        assert b" 500 " not in read_to_the_end(client)
    assert company.owner.ids("category:task") == []


def test_a_request_that_drips_is_dropped_and_one_that_is_only_slow_is_served(connect):
    dripping = connect("GET /healthz HTTP/1.1\r\nX: ")
    piece, pieces = b" " * connections.FEWEST_BYTES, 40
    event = b'{"type": "task.completed"}'
    size = len(piece) * pieces + len(event)
    slow = connect(
        f"POST /api/v1/events HTTP/1.1\r\nKEY\r\nConnection: close\r\nContent-Length: {size}\r\n\r\n"
    )
    for _ in range(pieces):
        with suppress(ConnectionError):
            dripping.sendall(b"x")
        slow.sendall(piece)
        time.sleep(PATIENCE / 10)
    slow.sendall(event)
    assert b'"accepted":1' in read_to_the_end(slow)
    assert read_to_the_end(dripping) == b""


def test_headers_without_end_are_cut_off(connect, monkeypatch):
    monkeypatch.setattr(connections, "PATIENCE_SECONDS", 60)
    client = connect("GET /healthz HTTP/1.1\r\n")
    with pytest.raises(ConnectionError):
        for _ in range(500):
            client.sendall(b"X: " + b"x" * 100_000 + b"\r\n")


def test_a_quiet_stream_and_a_long_poll_are_no_stalls(company, connect):
    stream = connect("GET /api/v1/stream?q=id:late HTTP/1.1\r\nKEY\r\n\r\n")
    assert company.agent().get("/inbox", wait=2)["items"] == []
    company.owner.report({"id": "late", "type": "task.completed"})
    with stream.makefile("rb") as lines:
        assert any(b'"id":"late"' in line for line in lines)


@pytest.mark.skipif(sys.platform != "linux", reason="Stalled readers are dropped by Linux.")
def test_a_reader_that_stalls_holds_up_nobody_and_is_dropped(site, company, connect):
    ledger, followed = Ledger(company.owner), site.store.part(Tails)._running
    stream = connect("GET /api/v1/stream HTTP/1.1\r\nKEY\r\n\r\n")
    eventually(lambda: followed)
    assert ledger.send(ledger.events(150, payload={"text": "x" * 100_000}))
    download = connect("GET /api/v1/export HTTP/1.1\r\nKEY\r\n\r\n")
    assert download.recv(12) == b"HTTP/1.1 200"
    assert ledger.send(ledger.events(1))

    eventually(lambda: not followed, 30)
    # A download that broke off uses no allowance.
    eventually(lambda: company.owner.request("GET", "/export", q="id:e1").status_code == 200, 30)
    for client in stream, download:
        assert not read_to_the_end(client).endswith(b"\r\n0\r\n\r\n")
