"""A server's process as its supervisor sees it."""

import itertools
import json
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest

from tests.support.installs import wakelog
from tests.support.node import Node
from tests.support.retention import aged
from tests.support.site import eventually
from wakelog.cli import local
from wakelog.model.problems import Forbidden
from wakelog.storage.settings import Settings

TOKEN = "a-token-for-the-operator"


def refuses_connections(node):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", node.port)) != 0


def test_a_stop_under_load_answers_all_that_it_stores_and_leaves_no_process(new_node):
    node = new_node()
    owner, acknowledged, numbers = node.init(), [], itertools.count()

    def write(size):
        with suppress(httpx.TransportError):
            while len(acknowledged) < 100_000:
                batch = [{"type": "a.b", "id": f"e{next(numbers)}", "note": "x" * 200} for _ in range(size)]
                owner.report(*batch)
                acknowledged.extend(event["id"] for event in batch)

    node.start()
    with ThreadPoolExecutor(4) as pool, owner.stream(q="type:none.such") as stream:
        writers = [pool.submit(write, size) for size in (1, 1, 20, 500)]
        eventually(lambda: len(acknowledged) > 2_000, seconds=60)
        children = psutil.Process(node.process.pid).children()
        # As Ctrl-C and some supervisors do.
        os.killpg(node.process.pid, signal.SIGTERM)
        stream.read()
        assert [writer.result() for writer in writers] == [None] * 4
    assert node.process.wait() == node.stop() == 0
    assert not any(child.is_running() for child in children)
    assert node.log.read_text() == ""
    assert not (node.data / "wakelog.db-wal").exists()
    node.start()
    assert sorted(owner.ids("type:a.b")) == sorted(acknowledged)


def test_a_request_that_is_half_sent_at_the_stop_is_still_stored(new_node):
    node = new_node()
    owner = node.init()
    node.start()

    def body():
        yield b'{"type": "a.b", '
        owner.get("/events")
        node.process.terminate()
        eventually(lambda: refuses_connections(node))
        yield b'"id": "slow"}'

    assert owner.call("POST", "/events", content=body())["accepted"] == 1
    assert node.stop() == 0
    node.start()
    assert owner.ids("type:a.b") == ["slow"]


def test_without_its_database_a_node_is_alive_but_not_ready_and_says_why_in_its_log(postgres, tmp_path):
    node = Node(
        tmp_path / "data", postgres.new_database().replace("@", ":hunter2@"), ["--metrics-token", TOKEN]
    )
    owner = node.init()

    def health():
        return [node.http.get(f"{node.url}/healthz{query}").status_code for query in ("", "?ready=true")]

    node.start()
    try:
        assert health() == [200, 200]
        postgres.stop()
        assert health() == [200, 503]
        owner.refused(503, "POST", "/events", {"type": "a.b", "note": "An agent's words"})
        scraped = node.http.get(f"{node.url}/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
        assert "wakelog_database_up 0.0" in scraped.text
        postgres.start()
        eventually(lambda: health() == [200, 200])
    finally:
        postgres.start()
        node.http.close()
        node.stop()

    log = node.log.read_text()
    lines = [json.loads(line) for line in log.splitlines()]
    assert all(line.keys() >= {"time", "level", "logger", "message"} for line in lines)
    assert any(line["message"].startswith("Not ready: The database") for line in lines)
    assert [secret for secret in ("hunter2", owner.key, TOKEN, "agent's words") if secret in log] == []


def test_every_file_is_private_to_its_user_even_in_a_folder_that_is_not(new_node):
    node = new_node()
    node.data.mkdir(mode=0o755)
    owner = node.init()
    node.start(umask=0)
    owner.report(aged(100))
    owner.post("/retention/run")
    assert owner.request("GET", "/audit/checkpoint").is_success
    for command in (["login-link", "owner@example.com"], ["check"]):
        assert node.command(*command).returncode == 0

    paths = list(node.data.rglob("*"))
    assert {"signing-key.pem", "checkpoints", "archive"} <= {path.name for path in paths}
    assert [path.name for path in paths if path.stat().st_mode & 0o077] == []


def test_root_is_kept_out_of_another_users_install(tmp_path, monkeypatch):
    settings = Settings(tmp_path)
    settings.sqlite_file.touch()
    if os.geteuid() == 0:
        os.chown(settings.sqlite_file, 8470, -1)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    with pytest.raises(Forbidden, match="sudo -u"):
        local.existing(settings)


@pytest.mark.parametrize(
    "option",
    [
        "--public-url=log.example.com",
        "--public-url=https://example.com/log",
        "--metrics-token=short",
    ],
)
def test_an_option_that_would_break_links_or_be_guessed_is_refused(option, tmp_path):
    done = wakelog("serve", "--data", tmp_path, "--port", 0, option)
    assert (done.returncode, option.partition("=")[0] in done.stderr) == (2, True)
