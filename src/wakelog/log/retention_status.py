"""How a company's retention has fared. It checks no permission."""

from datetime import timedelta

from sqlalchemy import func

from wakelog.model.retention import RetentionStatus
from wakelog.model.times import timestamp
from wakelog.storage.reader import Reader
from wakelog.storage.schema.companies import companies
from wakelog.storage.schema.retention import archive_files, retention_runs

INTERVAL = timedelta(hours=1)


def retention_status(reader: Reader) -> RetentionStatus:
    last = reader.first(reader.select(retention_runs))
    due = (last and last.due) or reader.all(reader.select(companies))[0].created + INTERVAL
    sums = func.sum(archive_files.c.events), func.count(), func.sum(archive_files.c.size)
    (stored,) = reader.all(reader.select(archive_files, archive_files.c.live).with_only_columns(*sums))
    events, files, size = (int(amount or 0) for amount in stored)
    return RetentionStatus(
        succeeded=timestamp(last.succeeded) if last and last.succeeded else None,
        archived=last.archived if last else 0,
        purged=last.purged if last else 0,
        failed=timestamp(last.failed) if last and last.failed else None,
        failure=last.failure if last else None,
        next_run=timestamp(due),
        archive_events=events,
        archive_files=files,
        archive_bytes=size,
    )
