"""A PostgreSQL server of the tests' own, and the fixtures that run a test on both databases."""

import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import psycopg
import pytest

MISSING = (
    "PostgreSQL was not found. Install it (`apt install postgresql` or `brew install postgresql`), "
    "or set POSTGRES_BIN to the folder that holds initdb."
)
# Without fsync a commit still survives any killed process, and no test cuts the power.
QUICK = {"fsync": "off", "full_page_writes": "off", "shared_buffers": "32MB", "max_connections": "200"}
START_SECONDS = 60


def find_programs() -> Path | None:
    """The folder that holds initdb. Debian and Homebrew keep it off the PATH."""
    installed = [
        *Path("/usr/lib/postgresql").glob("*/bin"),
        *Path("/opt/homebrew/opt").glob("postgresql*/bin"),
    ]
    folders = [os.environ.get("PATH", ""), *map(str, sorted(installed, reverse=True))]
    initdb = shutil.which("initdb", path=os.environ.get("POSTGRES_BIN") or os.pathsep.join(folders))
    return Path(initdb).resolve().parent if initdb else None


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Postgres:
    """A throwaway cluster on loopback. It runs inside a `with` block, and is removed after it."""

    def __init__(self, programs: Path, settings: Mapping[str, str] = QUICK) -> None:
        self.programs = programs
        self.settings = settings
        self.folder = Path(tempfile.mkdtemp(prefix="wakelog-postgres-"))
        self.port = free_port()
        self.process: subprocess.Popen[bytes] | None = None
        self._numbers = itertools.count(1)
        self._run_as: dict[str, Any] = {"cwd": self.folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self._run_as |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def __enter__(self) -> "Postgres":
        options = ["--username=wakelog", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        command = [str(self.programs / "initdb"), *options, "data"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **self._run_as)
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def url(self, database: str) -> str:
        return f"postgresql://wakelog@127.0.0.1:{self.port}/{database}"

    def new_database(self, copy_of: str | None = None) -> str:
        """The URL of a new database: empty, or a copy of the idle one at the URL `copy_of`."""
        name = f"wakelog_{next(self._numbers)}"
        template = copy_of.rpartition("/")[2] if copy_of else "template1"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def start(self) -> None:
        """Start on the same port as before, and return once it takes connections."""
        if self.process:
            return
        address = {"listen_addresses": "127.0.0.1", "port": self.port, "unix_socket_directories": ""}
        options = [f"--{name}={value}" for name, value in {**address, **self.settings}.items()]
        log = self.folder / "server.log"
        with log.open("ab") as output:
            command = [str(self.programs / "postgres"), "-D", "data", *options]
            self.process = subprocess.Popen(command, stdout=output, stderr=output, **self._run_as)
        deadline = time.monotonic() + START_SECONDS
        while not self._answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"PostgreSQL did not start:\n{log.read_text()}")
            time.sleep(0.02)

    def stop(self) -> None:
        """Drop every connection and shut down, keeping the data."""
        if self.process:
            self.process.send_signal(signal.SIGINT)
            self.process.wait()
            self.process = None

    def _answers(self) -> bool:
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True


def new_cluster() -> Postgres:
    programs = find_programs()
    if programs is None:
        pytest.skip(MISSING)
    return Postgres(programs)


@pytest.fixture(scope="session")
def postgres() -> Iterator[Postgres]:
    """The cluster that tests share. A test that stops it must start it again."""
    with new_cluster() as cluster:
        yield cluster


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def backend(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture(scope="session")
def new_database(backend: str, request: pytest.FixtureRequest) -> Callable[[], str | None]:
    """Makes a value for `--db`: None on SQLite, the URL of an empty database on PostgreSQL."""
    if backend == "sqlite":
        return lambda: None
    cluster: Postgres = request.getfixturevalue("postgres")
    return cluster.new_database
