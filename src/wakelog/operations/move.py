"""Moves a SQLite install to PostgreSQL. Nothing is lost, so each trail keeps its origin."""

from contextlib import closing
from dataclasses import replace

from wakelog.model.problems import BadInput
from wakelog.operations.loading import filling
from wakelog.operations.snapshot import Snapshot
from wakelog.storage import migrations
from wakelog.storage.archive.shelf import check_address
from wakelog.storage.database import Database
from wakelog.storage.settings import Settings
from wakelog.storage.store import claim_folder


def move(settings: Settings, db: str, archive: str | None) -> None:
    """The data folder stays in use, for the signing key, the last checkpoints and any archive in it."""
    target = replace(settings, db=db, archive=archive or settings.archive)
    with closing(Database(target, writing=False)) as new:
        if not new.postgres:
            raise BadInput("--to-db takes postgresql://user@host/database.")
    elsewhere = check_address(target) != check_address(settings)
    with claim_folder(settings), closing(Database(settings, writing=True)) as old:
        migrations.upgrade(old)
        with migrations.changing(old) as connection:
            with filling(target, Snapshot(connection), with_archive=elsewhere) as transactions:
                for tx in transactions:
                    tx.record("admin.moved", payload={"from": "sqlite", "to": "postgresql"})
            # Both would go on signing under one origin.
            migrations.close(connection, "This install has moved to PostgreSQL. Pass its address as --db.")
