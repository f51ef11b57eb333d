"""A Wakelog install on disk, and a real `wakelog serve` running on it."""

import http.client
import os
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
import psycopg

from bench.connection import HOST, Connection
from bench.fleet import Event
from bench.load import post_all
from bench.process import ServerProcess
from bench.workload import batched
from tests.support.postgres import free_port

WAKELOG = [sys.executable, "-m", "wakelog"]
OWNER = "owner@example.com"
EVENTS = "/api/v1/events"


def run_wakelog(*arguments: str, settings: Mapping[str, str]) -> str:
    done = subprocess.run([*WAKELOG, *arguments], env=environment(settings), capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"wakelog {arguments[0]} exited with {done.returncode}:\n{done.stderr[-3000:]}")
    return done.stdout


def environment(settings: Mapping[str, str]) -> dict[str, str]:
    """Default settings but for those given, whatever the shell has set."""
    return {name: value for name, value in os.environ.items() if not name.startswith("WAKELOG_")} | {
        **settings
    }


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


@dataclass(frozen=True)
class Install:
    """One company. `folder` holds the data folder, the owner's key and the server's log."""

    folder: Path
    database: str | None

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def key(self) -> str:
        return (self.folder / "owner-key").read_text()

    @property
    def settings(self) -> dict[str, str]:
        return {"WAKELOG_DATA": str(self.data)} | ({"WAKELOG_DB": self.database} if self.database else {})

    def create_company(self) -> None:
        created = run_wakelog("init", "--company", "Bench", "--owner", OWNER, settings=self.settings)
        (self.folder / "owner-key").write_text(msgspec.json.decode(created)["key"])

    def disk_bytes(self) -> int:
        if not self.database:
            return bytes_in(self.data)
        with psycopg.connect(self.database) as connection:
            [(size,)] = connection.execute("SELECT pg_database_size(current_database())")
        return int(size) + bytes_in(self.data)


class Server(ServerProcess):
    """`settings` are WAKELOG_* variables."""

    def __init__(self, install: Install, **settings: str) -> None:
        self.install = install
        self.key = install.key
        port = free_port()
        self.url = f"http://{HOST}:{port}"
        command = [*WAKELOG, "serve", "--host", HOST, "--port", str(port)]
        variables = environment(install.settings | settings)
        super().__init__(command, variables, port, "/healthz", install.folder / "server.log")
        self.api = self.connect()

    def credentials(self, key: str | None = None) -> dict[str, str]:
        return {"Authorization": f"Bearer {key or self.key}"}

    def connect(self, key: str | None = None) -> Connection:
        """Another connection, as the owner unless a key is given."""
        return Connection(self.port, self.credentials(key))

    def sign_in(self, email: str = OWNER) -> Connection:
        """A connection that holds a browser's cookie, for the dashboard's pages."""
        link = urlsplit(self.wakelog("login-link", email).strip())
        with closing(http.client.HTTPConnection(HOST, self.port)) as browser:
            browser.request("GET", link._replace(scheme="", netloc="").geturl())
            cookie = browser.getresponse().headers["Set-Cookie"].partition(";")[0]
        return Connection(self.port, {"Cookie": cookie})

    def new_key(self, **holder: object) -> str:
        """A key for `service=True` or for `agent=ID`."""
        return str(self.api.post("/api/v1/keys", {"name": "bench", **holder})["key"])

    def wakelog(self, *arguments: str) -> str:
        """Run a command as the owner, on the server's machine, and return what it printed."""
        client = {"WAKELOG_URL": self.url, "WAKELOG_KEY": self.key}
        return run_wakelog(*arguments, settings=self.install.settings | client)

    def ingest(self, events: Iterable[Event], *, batch: int = 500, connections: int = 4) -> float:
        """Report the events with a service key. Returns events a second, once all were accepted."""
        return self.post_batches(prepare(events, batch), connections)

    def post_batches(self, batches: list[tuple[int, bytes]], connections: int) -> float:
        headers = self.credentials(self.new_key(service=True))
        sent = post_all(self.port, EVENTS, headers, (body for _, body in batches), connections)
        total = sum(count for count, _ in batches)
        accepted = sum(msgspec.json.decode(reply)["accepted"] for reply in sent.replies)
        if accepted != total:
            raise RuntimeError(
                f"Only {accepted:,} of {total:,} events were accepted: {sent.replies[-1]!r:.500}"
            )
        return total / sent.seconds


def prepare(events: Iterable[Event], batch: int) -> list[tuple[int, bytes]]:
    """Request bodies, each with the number of events in it."""
    return [(len(some), msgspec.json.encode(some)) for some in batched(events, batch)]
