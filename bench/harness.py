"""What a section is given: the workload, servers to measure, and somewhere to put its figures."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg

import wakelog
from bench.results import Results, say
from bench.server import Install, Server
from bench.workload import WORK, Workload
from tests.support import postgres

POSTGRES_SETTINGS = {"shared_buffers": "1GB", "max_wal_size": "4GB"}


def source_fingerprint() -> str:
    """Changes with any code that could change what is stored."""
    package = Path(wakelog.__file__).parent
    files = sorted(set(package.rglob("*.py")) - {*package.glob("web/**/*.py"), *package.glob("cli/**/*.py")})
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


class Bench:
    def __init__(self, workload: Workload, results: Results, backend: str, *, reuse: bool) -> None:
        self.workload = workload
        self.results = results
        self.backend = backend
        self._cleanup = ExitStack()
        self._cluster = self._start_postgres() if backend == "postgres" else None
        self._loaded: Install | None = None
        self._cache = workload.folder / f"loaded-{backend}"
        stamp = self._cache / "source"
        if not self._cluster and stamp.exists() and (reuse or stamp.read_text() == source_fingerprint()):
            self._loaded = Install(self._cache, None)

    def close(self) -> None:
        self._cleanup.close()

    @contextmanager
    def serve(self, *, empty: bool = False, **settings: str) -> Iterator[Server]:
        """A server on its own copy of the history, or on none. `settings` are WAKELOG_* variables."""
        with self.install(empty=empty) as install, Server(install, **settings) as server:
            yield server

    @contextmanager
    def install(self, *, empty: bool = False) -> Iterator[Install]:
        """The same with no server running, for a section that starts its own."""
        with self.scratch() as folder:
            yield self._new_install(folder) if empty else self._copy_of_loaded(folder)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary folder on the project's disk. The system's own may be memory, where fsync is free."""
        with tempfile.TemporaryDirectory(prefix="scratch-", dir=WORK) as folder:
            yield Path(folder)

    def load_history(self) -> float:
        """Time `wakelog import` on a new install, in seconds, and keep that for the sections to copy."""
        say(f"   importing {self.workload.count:,} events ...")
        self._loaded = None
        shutil.rmtree(self._cache, ignore_errors=True)
        self._cache.mkdir()
        install = self._new_install(self._cache)
        with Server(install) as server:
            started = time.perf_counter()
            server.wakelog("import", str(self.workload.file))
            seconds = time.perf_counter() - started
            server.wait_until_idle()  # It merges its index once ingest pauses.
        if install.database:
            with psycopg.connect(install.database, autocommit=True) as connection:
                connection.execute("VACUUM ANALYZE")  # As autovacuum would within minutes.
        (self._cache / "source").write_text(source_fingerprint())
        self._loaded = install
        return seconds

    def _new_install(self, folder: Path) -> Install:
        install = Install(folder, self._cluster.new_database() if self._cluster else None)
        install.create_company()
        return install

    def _copy_of_loaded(self, folder: Path) -> Install:
        if not self._loaded:
            self.load_history()
        assert self._loaded
        shutil.copytree(self._loaded.folder, folder, dirs_exist_ok=True)
        database = self._cluster.new_database(copy_of=self._loaded.database) if self._cluster else None
        os.sync()  # Or the first commits would pay for writing the copy out.
        return Install(folder, database)

    def _start_postgres(self) -> postgres.Postgres:
        programs = postgres.find_programs()
        if programs is None:
            raise SystemExit(postgres.MISSING)
        return self._cleanup.enter_context(postgres.Postgres(programs, POSTGRES_SETTINGS))
