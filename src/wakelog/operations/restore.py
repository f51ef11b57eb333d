"""Makes a new install from a backup."""

from pathlib import Path

from wakelog.audit.files import save
from wakelog.audit.key_file import key_path
from wakelog.audit.origins import start_new_origin
from wakelog.log import rows
from wakelog.model.problems import BadInput, Conflict
from wakelog.operations import backup_file
from wakelog.operations.backup_file import Manifest
from wakelog.operations.loading import filling
from wakelog.storage import migrations
from wakelog.storage.archive.shelf import check_address
from wakelog.storage.settings import Settings
from wakelog.storage.store import claim_folder
from wakelog.storage.transaction import WAKELOG


def consequences(taken: str) -> str:
    return (
        f"Everything after {taken} is undone, revocations and erasures included. Revoke those keys, "
        "remove those members and erase those events again."
    )


def restore(path: Path, target: Settings) -> Manifest:
    check_address(target)
    with backup_file.opened(path) as backup:
        backup.verify()
        manifest, key, key_file = backup.manifest, backup.signing_key, key_path(target)
        if backup.revision not in migrations.revisions():
            raise BadInput(
                f"{path} was written by Wakelog {manifest.wakelog}, which is newer. Upgrade Wakelog."
            )
        if target.db and target.sqlite_file.exists():
            raise Conflict(f"{target.data} already holds a Wakelog install. Choose another --data.")
        if key is not None and key_file.exists() and key_file.read_bytes() != key:
            raise Conflict(f"{key_file} already holds another signing key. Nothing was changed.")
        with claim_folder(target), filling(target, backup, with_archive=True) as transactions:
            if key is not None and not key_file.exists():
                save(key_file, key, replacing=False)
            for tx in transactions:
                about = {"taken": manifest.taken, "last_seq": rows.last_seq(tx)}
                tx.record("admin.restored", note=consequences(manifest.taken), payload=about)
                start_new_origin(tx, WAKELOG, f"Restored from the backup of {manifest.taken}.")
    return manifest
