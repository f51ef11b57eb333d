from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, LargeBinary

from wakelog.storage.schema.columns import Json, Label, Moment, Prose, company_table

# A file is listed before it is written and until after it is deleted, so that a crash leaves none unknown.
archive_files = company_table(
    "archive_files",
    Column("name", Label, primary_key=True),
    Column("audit", Boolean, nullable=False),
    *(
        Column(name, BigInteger, nullable=False)
        for name in ("earliest", "latest", "first_seq", "last_seq", "events", "text_bytes", "size")
    ),
    Column("sha256", Label, nullable=False),
    # Its events are part of the log.
    Column("live", Boolean, nullable=False),
    Index("archive_files_by_latest", "company", "latest"),
)

retention_runs = company_table(
    "retention_runs",
    # Counts the jobs that have begun. Only the latest may commit.
    Column("turn", BigInteger, nullable=False, default=0),
    # Something was purged or erased, and what it left in SQLite's files has not been wiped yet.
    Column("traces", Boolean, nullable=False, default=False),
    Column("due", Moment),
    Column("succeeded", Moment),
    Column("archived", BigInteger, nullable=False, default=0),
    Column("purged", BigInteger, nullable=False, default=0),
    Column("failed", Moment),
    Column("failure", Prose),
)

signoffs = company_table(
    "signoffs",
    Column("id", Label, primary_key=True),
    Column("action", Label, nullable=False),
    Column("status", Label, nullable=False),
    Column("reason", Prose),
    Column("events", Integer, nullable=False),
    Column("audit_entries", Integer, nullable=False),
    Column("activities", Json, nullable=False),
    Column("messages", Json, nullable=False),
    Column("requested_by", Label, nullable=False),
    Column("requested", Moment, nullable=False),
    Column("decided_by", Label),
    Column("decided", Moment),
    Column("finished", Moment),
    # Tells a repeated request from another under its id, until it is decided.
    Column("query_digest", LargeBinary),
)

# The seqs that an unfinished sign-off covers.
signoff_events = company_table(
    "signoff_events",
    Column("signoff", Label, primary_key=True),
    Column("first_seq", BigInteger, primary_key=True),
    Column("seqs", Json, nullable=False),
)
