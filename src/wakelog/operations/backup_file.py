"""A backup is a ZIP file whose manifest, written last, holds the digest of every other member.

This is a stored format: a later version of Wakelog must read every earlier `FORMAT`.
"""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import IO

import msgspec
import zstandard
from msgspec import Struct

from wakelog import __version__
from wakelog.model.problems import BadInput
from wakelog.operations.snapshot import Part, Source
from wakelog.storage.archive.catalog import ArchiveFile

FORMAT = 1

_MANIFEST = "manifest.json"
_KEY = "signing-key.pem"
_UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    msgspec.DecodeError,
    KeyError,
    ValueError,
    EOFError,
    RuntimeError,
)


class _Format(Struct):
    format: int


class Manifest(_Format):
    wakelog: str
    revision: str
    taken: str
    rows: dict[str, int]
    files: list[ArchiveFile]
    digests: dict[str, str]

    @property
    def events(self) -> int:
        return self.rows.get("events", 0) + sum(file.events for file in self.files)


def write(output: IO[bytes], source: Source, taken: str, signing_key: bytes | None) -> Manifest:
    manifest = Manifest(FORMAT, __version__, source.revision, taken, {}, source.files, {})
    with zipfile.ZipFile(output, "w") as archive:

        def add(name: str, content: bytes) -> None:
            # A `ZipInfo` of our own, because the default one refuses a clock that says 1970.
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o600 << 16
            archive.writestr(member, content)
            manifest.digests[name] = sha256(content).hexdigest()

        for number, part in enumerate(source.parts()):
            add(
                f"tables/{part.table}/{number}.msgpack.zst",
                zstandard.compress(msgspec.msgpack.encode(part), 1),
            )
            manifest.rows[part.table] = manifest.rows.get(part.table, 0) + len(part.rows)
        for file in source.files:
            add(f"archive/{file.name}", source.content(file))
        if signing_key is not None:
            add(_KEY, signing_key)
        add(_MANIFEST, msgspec.json.encode(manifest))
    return manifest


class Backup:
    """Every member is checked against the manifest whenever it is read."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self._path, self._archive = path, archive
        with _explained(path):
            text = archive.read(_MANIFEST)
            if (format := msgspec.json.decode(text, type=_Format).format) > FORMAT:
                raise BadInput(f"{path} is in format {format}, from a newer Wakelog. Upgrade Wakelog.")
            self.manifest = msgspec.json.decode(text, type=Manifest)
        self.revision, self.files = self.manifest.revision, self.manifest.files

    def verify(self) -> None:
        for name in self.manifest.digests:
            self._read(name)
        for file in self.files:
            # The name becomes a path in the archive's folder.
            if Path(file.name).is_absolute() or ".." in Path(file.name).parts:
                raise _not_whole(self._path, f"{file.name} lies outside the archive")

    def parts(self) -> Iterator[Part]:
        for name in self.manifest.digests:
            if name.startswith("tables/"):
                yield Part(*msgspec.msgpack.decode(zstandard.decompress(self._read(name))))

    def content(self, file: ArchiveFile) -> bytes:
        return self._read(f"archive/{file.name}")

    @property
    def signing_key(self) -> bytes | None:
        return self._read(_KEY) if _KEY in self.manifest.digests else None

    def _read(self, name: str) -> bytes:
        with _explained(self._path):
            content = self._archive.read(name)
            if sha256(content).hexdigest() != self.manifest.digests[name]:
                raise ValueError(f"{name} does not match its digest")
        return content


@contextmanager
def opened(path: Path) -> Iterator[Backup]:
    with path.open("rb") as file:
        with _explained(path):
            archive = zipfile.ZipFile(file)
        with archive:
            yield Backup(path, archive)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (*_UNREADABLE, OSError) as error:
        raise _not_whole(path, str(error)) from None


def _not_whole(path: Path, reason: str) -> BadInput:
    return BadInput(f"{path} is damaged, cut short or not a Wakelog backup: {reason}.")
