"""The hot store. Times here are plain milliseconds, because these tables are read with plain SQL."""

from sqlalchemy import BigInteger, Boolean, Column, Integer, LargeBinary

from wakelog.storage.schema.columns import Label, Prose, company_table

LABELS = ("type", "status", "agent", "team", "actor", "trigger", "model", "task", "run")
# A cost is split in two, so that integer sums are exact and cannot overflow.
AMOUNTS = ("tokens", "cost_micros", "cost_picos", "unpriced")

# `body` is the whole event. The other columns are copies, for totals.
events = company_table(
    "events",
    Column("seq", BigInteger, primary_key=True),
    Column("time", BigInteger, nullable=False),
    Column("audit", BigInteger),
    *(Column(name, Label) for name in LABELS),
    *(Column(name, BigInteger, nullable=False) for name in AMOUNTS),
    Column("body", LargeBinary, nullable=False),
)

# Outlives an event's stay in the hot store, so that sending it again is still a duplicate.
event_ids = company_table(
    "event_ids",
    Column("id", LargeBinary, primary_key=True),
    Column("seq", BigInteger, nullable=False),
    Column("sent_digest", BigInteger, nullable=False),
    Column("stored_digest", BigInteger, nullable=False),
)

# Rows on their way into `event_ids`.
new_ids = company_table(
    "new_ids",
    Column("seq", BigInteger, primary_key=True),
    Column("id", LargeBinary, nullable=False),
    Column("sent_digest", BigInteger, nullable=False),
    Column("stored_digest", BigInteger, nullable=False),
)

segments = company_table(
    "segments",
    Column("span", Integer, primary_key=True),
    Column("generation", Integer, primary_key=True),
    Column("audit", Boolean, primary_key=True),
    Column("earliest", BigInteger, nullable=False),
    Column("latest", BigInteger, nullable=False),
    # When events were last taken out of it. On SQLite their words stay until it is merged.
    Column("thinned", BigInteger),
    Column("scrubs", Integer, nullable=False, server_default="0"),
)

# Totals for each hour and each day, by one dimension at a time. No label is written as an empty one.
rollups = company_table(
    "rollups",
    Column("dimension", Integer, primary_key=True),
    Column("hours", Integer, primary_key=True),
    Column("slot", BigInteger, primary_key=True),
    Column("label", Label, primary_key=True),
    Column("restricted", Boolean, primary_key=True),
    *(Column(name, BigInteger, nullable=False) for name in ("count", *AMOUNTS)),
)

task_titles = company_table(
    "task_titles",
    Column("task", Label, primary_key=True),
    Column("title", Prose, nullable=False),
    Column("time", BigInteger, nullable=False),
)
