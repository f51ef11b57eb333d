"""A server that the benchmark started, with all of its children."""

import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Self

import psutil

from bench.connection import BadReply, Connection
from bench.timing import wait_until

START_SECONDS = 300
STOP_SECONDS = 60
IDLE_SECONDS = 5


class ServerProcess:
    """Starts at once, returns when `ready_path` answers, and stops at the end of a `with` block."""

    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str], port: int, ready_path: str, log: Path
    ) -> None:
        self.port = port
        self.log = log
        self.started = time.perf_counter()
        with log.open("ab") as output:
            self.process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
        try:
            wait_until(lambda: self._answers(ready_path), "the server to start", seconds=START_SECONDS)
        except BaseException:
            self.stop()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def tree(self) -> list[psutil.Process]:
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def cpu_seconds(self) -> float:
        """Used so far. A PostgreSQL server's share is not in it."""
        return sum(times.user + times.system for times in (one.cpu_times() for one in self.tree()))

    def wait_until_idle(self) -> None:
        used = -1.0
        while (now := self.cpu_seconds()) - used > IDLE_SECONDS / 10:
            used = now
            time.sleep(IDLE_SECONDS)

    def memory_mb(self) -> float:
        """Resident memory added up, so a page that two processes share counts twice."""
        return sum(one.memory_info().rss for one in self.tree()) / 1e6

    def listening_beyond_loopback(self) -> list[str]:
        sockets = [socket for process in self.tree() for socket in process.net_connections()]
        addresses = [one.laddr for one in sockets if one.status == psutil.CONN_LISTEN and one.laddr]
        return [f"{ip}:{port}" for ip, port in addresses if not ip_address(ip).is_loopback]

    def stop(self) -> None:
        if self.process.poll() is not None:
            return
        processes = self.tree()
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(STOP_SECONDS)
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    def _answers(self, path: str) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(f"The server exited:\n{self.log.read_text()[-3000:]}")
        with suppress(OSError, BadReply), closing(Connection(self.port)) as connection:
            connection.request("GET", path)
            return True
        return False
