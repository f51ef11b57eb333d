"""Takes a backup. It has its name only once it is whole and on disk."""

from pathlib import Path

from sqlalchemy import select

from wakelog.audit.files import saving
from wakelog.audit.key_file import key_path, read_key
from wakelog.model.problems import BadInput, Conflict, NotFound
from wakelog.model.times import timestamp
from wakelog.operations import backup_file
from wakelog.operations.backup_file import Manifest
from wakelog.operations.snapshot import snapshot
from wakelog.storage.reader import Reader
from wakelog.storage.schema.audit import audit_origins
from wakelog.storage.settings import Settings


def back_up(settings: Settings, output: Path) -> Manifest:
    if output.exists() and not (output.is_file() and _is_backup(output)):
        raise Conflict(f"{output} exists and is not a Wakelog backup. Name a file for the backup to take.")
    if not output.parent.is_dir():
        raise NotFound(f"There is no folder {output.parent}.")
    with saving(output) as file, snapshot(settings) as source:
        return backup_file.write(file, source, timestamp(source.reader.now), _signing_key(source.reader))


def _is_backup(path: Path) -> bool:
    try:
        with backup_file.opened(path):
            return True
    except BadInput:
        return path.stat().st_size == 0


def _signing_key(reader: Reader) -> bytes | None:
    """Read after the snapshot began, because the file is made before any company takes it as its key."""
    path = key_path(reader.settings)
    in_use = {row.public_key for row in reader.all(select(audit_origins))} - {None}
    if path.exists() and (not in_use or read_key(path).public_key().public_bytes_raw() in in_use):
        return path.read_bytes()
    if in_use:
        raise NotFound(
            f"The trail's signing key is not at {path}, so the backup would lack it. Pass the server's "
            "--data or --signing-key. If the key is lost, an owner must first start a new origin."
        )
    return None
