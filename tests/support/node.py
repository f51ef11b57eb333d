"""`wakelog serve` as a process of its own, for tests that kill it."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import httpx
import pytest

from tests.support.postgres import free_port
from tests.support.site import Api


class Node:
    def __init__(self, data, db, options):
        self.data, self.db, self.port, self.process = data, db, free_port(), None
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = data.with_name(f"{data.name}-{self.port}.log")
        self.storage = ["--data", str(data), *(["--db", db] if db else [])]
        self.options = list(options)
        self.http = httpx.Client(timeout=30, trust_env=False, verify=False)

    def command(self, *arguments, **popen):
        """Run a command with this node's storage options."""
        command = [sys.executable, "-m", "wakelog", *map(str, arguments), *self.storage]
        return subprocess.run(command, capture_output=True, text=True, timeout=90, **popen)

    def init(self):
        done = self.command("init", "--company", "Acme", "--owner", "owner@example.com")
        assert done.returncode == 0, done.stderr
        return Api(self, json.loads(done.stdout)["key"], "owner")

    def start(self, **popen):
        command = [
            sys.executable,
            "-m",
            "wakelog",
            "serve",
            "--port",
            str(self.port),
            *self.storage,
            *self.options,
        ]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, text=True, start_new_session=True, **popen
            )
        assert "is running" in self.process.stdout.readline(), self.log.read_text()
        return self

    def stop(self):
        with self.process:
            self.process.terminate()
        return self.process.returncode

    def kill(self):
        """The server and its children at once, as a power cut would."""
        with self.process, suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)


@pytest.fixture
def new_node(new_database, tmp_path):
    """A node that is not started yet. Pass another's `db` to share its database."""
    nodes = []

    def make(*options, **storage):
        db = storage["db"] if "db" in storage else new_database()
        nodes.append(Node(storage.get("data", tmp_path / f"node{len(nodes)}"), db, options))
        return nodes[-1]

    yield make
    for node in nodes:
        node.http.close()
        if node.process and node.process.returncode is None:
            node.kill()
