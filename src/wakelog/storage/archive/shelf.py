"""Where archive files are kept. Each is checked against its digest before anything is read from it."""

import hashlib
import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any, NamedTuple

from wakelog.model.problems import Problem, Unavailable
from wakelog.storage.archive.catalog import ArchiveFile
from wakelog.storage.database import CannotOpen
from wakelog.storage.reader import Outdated
from wakelog.storage.settings import Settings

_MOST_COPIES = 64
_COPY_SECONDS = 60
_S3_PATIENCE = {"connect_timeout": 3, "read_timeout": 10, "retries": {"max_attempts": 1}}


class Shelf:
    def __init__(self, address: str) -> None:
        self.address = address

    def put(self, name: str, content: bytes) -> None:
        """Returns once it would survive a crash."""
        with self._explained("written"):
            self._put(name, content)

    def remove(self, name: str) -> None:
        with self._explained("written"), suppress(FileNotFoundError):
            self._remove(name)

    def open(self, file: ArchiveFile) -> IO[bytes]:
        """The file, known to be whole. It stays readable if it is removed meanwhile."""
        with self._explained("read"):
            try:
                return self._open(file)
            except FileNotFoundError:
                # Or it was replaced a moment ago, which a newer snapshot will show.
                raise Outdated(_fault(file, "missing"), retry_after=60) from None

    def drop_idle_copies(self) -> None:
        """Let go of what was fetched in order to be read."""

    def _put(self, name: str, content: bytes) -> None:
        raise NotImplementedError

    def _remove(self, name: str) -> None:
        raise NotImplementedError

    def _open(self, file: ArchiveFile) -> IO[bytes]:
        raise NotImplementedError

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except Problem:
            raise
        except Exception as error:  # S3's libraries have no common kind of error.
            reason = getattr(error, "strerror", None) or str(error).partition("\n")[0]
            raise Unavailable(f"The archive cannot be {verb}: {reason.rstrip('.')}.", retry_after=5) from None


class Folder(Shelf):
    def __init__(self, address: str) -> None:
        super().__init__(address)
        self._root = Path(address)
        self._checked: dict[str, tuple[int, ...]] = {}

    def _put(self, name: str, content: bytes) -> None:
        path = self._root / name
        for folder in (self._root, path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_bytes(content)
        for changed in (path, path.parent, self._root, self._root.parent):
            _sync(changed)

    def _remove(self, name: str) -> None:
        self._checked.pop(name, None)
        with suppress(NotADirectoryError):
            (self._root / name).unlink()
            _sync((self._root / name).parent)

    def _open(self, file: ArchiveFile) -> IO[bytes]:
        opened = (self._root / file.name).open("rb")
        found = os.fstat(opened.fileno())
        version = found.st_ino, found.st_size, found.st_ctime_ns
        if self._checked.get(file.name) != version:
            _check(file, opened)
            self._checked[file.name] = version
        return opened


class _Copy(NamedTuple):
    version: str
    content: IO[bytes]
    used: float


class Bucket(Shelf):
    """Reads from copies that have no name on disk, and that go when they have not been used for a minute."""

    def __init__(self, address: str) -> None:
        super().__init__(address)
        self._copies: dict[str, _Copy] = {}
        self._lock = threading.Lock()
        from s3fs import S3FileSystem

        self._s3: Any = S3FileSystem(
            use_listings_cache=False, skip_instance_cache=True, config_kwargs=_S3_PATIENCE
        )
        self._s3.retries = 2

    def drop_idle_copies(self, seconds: float = _COPY_SECONDS) -> None:
        with self._lock:
            for name, copy in list(self._copies.items()):
                if len(self._copies) > _MOST_COPIES or time.monotonic() - copy.used >= seconds:
                    self._copies.pop(name).content.close()

    def _put(self, name: str, content: bytes) -> None:
        self._s3.pipe_file(f"{self.address}/{name}", content)

    def _remove(self, name: str) -> None:
        self.drop_idle_copies(0)
        self._s3.rm_file(f"{self.address}/{name}")

    def _open(self, file: ArchiveFile) -> IO[bytes]:
        path = f"{self.address}/{file.name}"
        version = self._s3.info(path).get("ETag")
        with self._lock:
            if (copy := self._copies.get(file.name)) and copy.version == version:
                return self._lend(file.name, version, copy.content)
        content = tempfile.TemporaryFile()  # noqa: SIM115
        content.write(self._s3.cat_file(path))
        _check(file, content)
        self.drop_idle_copies()
        with self._lock:
            return self._lend(file.name, version, content)

    def _lend(self, name: str, version: str, content: IO[bytes]) -> IO[bytes]:
        if (earlier := self._copies.pop(name, None)) and earlier.content is not content:
            earlier.content.close()
        self._copies[name] = _Copy(version, content, time.monotonic())
        return Path(f"/dev/fd/{content.fileno()}").open("rb")


def check_address(settings: Settings) -> str:
    """Where the archive is."""
    address = settings.archive or str(settings.data / "archive")
    if address.startswith("s3://") and address.removeprefix("s3://").strip("/"):
        if find_spec("s3fs") is None:
            raise CannotOpen("An archive on S3 needs its driver. In the clone: pip install '.[s3]'")
        return address.rstrip("/")
    if "://" in (folder := address.removeprefix("file://")):
        raise CannotOpen("--archive takes a folder or s3://bucket/prefix.")
    return str(Path(folder).resolve())


@cache
def shelf_for(settings: Settings) -> Shelf:
    address = check_address(settings)
    return Bucket(address) if address.startswith("s3://") else Folder(address)


def _check(file: ArchiveFile, opened: IO[bytes]) -> None:
    opened.seek(0)
    digest = hashlib.file_digest(opened, "sha256").hexdigest()  # type: ignore[call-overload]
    opened.seek(0)
    if digest != file.sha256:
        opened.close()
        raise Unavailable(_fault(file, "damaged"), retry_after=60)


def _fault(file: ArchiveFile, kind: str) -> str:
    return (
        f"The archive file {file.name} is {kind}, so the answer would be incomplete. "
        "Restore it from a backup, or leave the archive out with -is:archived."
    )


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
