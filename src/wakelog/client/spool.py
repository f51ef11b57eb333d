"""Events that wait on disk until the server has them.

Each process appends to a segment of its own, `*.open`. Any process may seal a segment by renaming it to
`*.jsonl`, send it and delete it. That needs no file lock: a writer whose segment was taken writes its last
line again, and an event that is sent twice is stored once.
"""

import hashlib
import logging
import os
import threading
import time
from contextlib import suppress
from io import FileIO
from pathlib import Path

import msgspec

from wakelog.model.events import encode
from wakelog.model.ids import new_id
from wakelog.model.problems import BadInput
from wakelog.model.times import system_clock

logger = logging.getLogger("wakelog")

FORMAT = "v1"
DEFAULT_MEGABYTES = 64
SEGMENT_BYTES = 512 * 1024
BLOCK_BYTES = 4096
MEMORY_LINES = 10_000
OPEN, SEALED = ".open", ".jsonl"
_DROP_NOTICE = b'{"type":"spool.dropped",'


def spool_folder(key: str) -> Path:
    """A folder for each key, named by a hash from which the key cannot be had."""
    root: str | Path | None = os.environ.get("WAKELOG_SPOOL")
    if not root:
        from platformdirs import user_state_path

        root = user_state_path("wakelog", appauthor=False) / "spool"
    name = hashlib.sha256(f"spool:{key}".encode()).hexdigest()[:32]
    return Path(root).expanduser().absolute() / f"{FORMAT}-{name}"


def spool_limit() -> int:
    megabytes = os.environ.get("WAKELOG_SPOOL_MB", "").strip() or str(DEFAULT_MEGABYTES)
    if not megabytes.isdecimal() or int(megabytes) < 1:
        raise BadInput(f"WAKELOG_SPOOL_MB must be a whole number of megabytes, not {megabytes!r}.")
    return int(megabytes) * 1024 * 1024


class Spool:
    def __init__(self, folder: Path, limit: int) -> None:
        self.folder = folder
        self.limit = limit
        self._file: FileIO | None = None
        self.start_afresh()

    def start_afresh(self) -> None:
        """Also for a forked child, whose parent goes on with its own segment and lines."""
        # Re-entrant, because a signal handler may log.
        self._lock = threading.RLock()
        self._close()
        self._path = ""
        self._written = 0
        self._mine: set[str] = set()
        self.in_memory: list[bytes] = []
        self._lost = 0
        self._warned = False

    def append(self, line: bytes) -> None:
        with self._lock:
            try:
                while not self._write(line):
                    self._close()
            except OSError as error:
                # A torn line must stay the last of its segment.
                self._close()
                self._hold_in_memory(line, error)

    def turn_over(self, *, reopen: bool) -> None:
        """Ends this process's segment, so that it can be taken. `reopen` spares the next writer that work."""
        with self._lock:
            if self._file and (self._written or not reopen):
                self._close()
                with suppress(OSError):
                    if not self._written:
                        self.remove(Path(self._path))
                    elif reopen:
                        self._open()
            if self._lost and len(self.in_memory) < MEMORY_LINES:
                self.in_memory.append(_drop_notice(self._lost, "could not be written"))
                self._lost = 0

    def segments(self) -> list[Path]:
        """Oldest first, without the one that this process is writing."""
        with suppress(OSError), self._lock:
            writing = Path(self._path) if self._file else None
            found = (path for path in self.folder.iterdir() if path.suffix in (OPEN, SEALED))
            return sorted(path for path in found if path != writing)
        return []

    def waiting(self) -> bool:
        if self.in_memory or (self._file and self._written):
            return True
        return any(map(_size, self.segments()))

    def take(self, segment: Path, *, left_for: float) -> tuple[Path, list[bytes]] | None:
        """Seals and reads a segment, unless another process touched it in the last `left_for` seconds."""
        with suppress(OSError):
            if segment.stem in self._mine or abs(time.time() - segment.stat().st_mtime) >= left_for:
                sealed = _seal(segment)
                os.utime(sealed)
                *lines, torn = sealed.read_bytes().split(b"\n")
                if torn:
                    logger.warning("An event was cut short by a crash or a full disk, and cannot be sent.")
                return sealed, lines
        return None

    def remove(self, segment: Path) -> None:
        self._mine.discard(segment.stem)
        with suppress(OSError):
            segment.unlink()

    def adopt(self, folder: Path) -> None:
        for segment in Spool(folder, self.limit).segments():
            segment.replace(self.folder / f"{segment.stem}{SEALED}")
            self._mine.add(segment.stem)

    def make_folder(self) -> None:
        self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.folder.mkdir(0o700, exist_ok=True)

    def _write(self, line: bytes) -> bool:
        """False if the line may have missed a reader who took the segment meanwhile."""
        if self._file is None or self._written >= SEGMENT_BYTES:
            self._open()
        assert self._file
        self._written += len(line) + 1
        if self._file.write(line + b"\n") != len(line) + 1:
            raise OSError("the disk is full")
        return os.access(self._path, os.F_OK)

    def _open(self) -> None:
        self._close()
        self.make_folder()
        dropped = self._make_room()
        name = new_id()
        self._path, self._written = str(self.folder / f"{name}{OPEN}"), 0
        self._file = FileIO(self._path, "a", opener=lambda path, flags: os.open(path, flags, 0o600))
        self._mine.add(name)
        if dropped:
            self.append(_drop_notice(dropped, "did not fit in the spool"))

    def _make_room(self) -> int:
        """Drops the oldest segments. Gives the events lost, with those that dropped notices told of."""
        sizes = {segment: max(_size(segment), BLOCK_BYTES) for segment in self.segments()}
        excess, dropped = sum(sizes.values()) + SEGMENT_BYTES - self.limit, 0
        for segment, size in sizes.items():
            if excess > 0 and (taken := self.take(segment, left_for=0)):
                self.remove(taken[0])
                dropped += sum(map(_events_told_by, taken[1]))
                excess -= size
        if dropped:
            logger.error(
                "The spool %s is full: its oldest %d events have been dropped.", self.folder, dropped
            )
        return dropped

    def _hold_in_memory(self, line: bytes, error: OSError) -> None:
        if len(self.in_memory) < MEMORY_LINES:
            self.in_memory.append(line)
            if not self._warned:
                self._warned = True
                logger.warning("Cannot write the spool %s (%s). Events wait in memory.", self.folder, error)
        else:
            self._lost += 1
            if self._lost == 1:
                logger.error("%d events wait in memory. Newer ones are being dropped.", MEMORY_LINES)

    def _close(self) -> None:
        file, self._file = self._file, None
        if file:
            with suppress(OSError):
                file.close()


def _seal(segment: Path) -> Path:
    """On Windows this fails while the segment's writer lives, which leaves the segment to that writer."""
    return segment if segment.suffix == SEALED else segment.replace(segment.with_suffix(SEALED))


def _size(segment: Path) -> int:
    with suppress(OSError):
        return segment.stat().st_size
    return 0


def _drop_notice(events: int, cause: str) -> bytes:
    notice = {"id": new_id(), "time": system_clock(), "note": f"{events:,} events {cause} and are lost."}
    return encode({"type": "spool.dropped", **notice, "payload": {"events": events}})


def _events_told_by(line: bytes) -> int:
    with suppress(msgspec.DecodeError, KeyError):
        return int(msgspec.json.decode(line)["payload"]["events"]) if line.startswith(_DROP_NOTICE) else 1
    return 1
