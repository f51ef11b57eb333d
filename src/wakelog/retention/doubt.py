"""A purge cannot be undone, so after a long leap of the clock it waits for a person."""

from datetime import timedelta

from wakelog.retention import policy
from wakelog.storage import index
from wakelog.storage.archive import catalog
from wakelog.storage.reader import Reader
from wakelog.storage.schema.companies import companies
from wakelog.storage.schema.retention import retention_runs

LONGEST_GAP = timedelta(days=30)


def doubt_about_the_clock(reader: Reader) -> str | None:
    """Why nothing should be purged unasked, if so. A server that was off for that long looks the same."""
    last = reader.first(reader.select(retention_runs))
    gap = reader.now - ((last and last.succeeded) or reader.all(reader.select(companies))[0].created)
    expired = policy.ordinary_before(policy.kept_from(policy.current(reader), reader.now))
    if gap <= LONGEST_GAP or not (index.newest(reader, expired, 1) or catalog.files_for(reader, expired)):
        return None
    return (
        f"By the server's clock, {gap.days:,} days have passed since retention last succeeded, so purging "
        "waits. If the clock is right, choose Archive now."
    )
