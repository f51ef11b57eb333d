from sqlalchemy import Column, LargeBinary

from wakelog.storage.schema.columns import Json, Label, Moment, company_table

# What is known of each OpenTelemetry trace, kept until it has been idle for a while.
traces = company_table(
    "traces",
    Column("sender", Label, primary_key=True),
    Column("id", Label, primary_key=True),
    Column("due", Moment, nullable=False, index=True),
    Column("state", LargeBinary, nullable=False),
)

# Claude Code's runs that have begun and not ended. `worker` is a subagent's id, or empty.
hook_runs = company_table(
    "hook_runs",
    Column("agent", Label, primary_key=True),
    Column("session", Label, primary_key=True),
    Column("worker", Label, primary_key=True),
    Column("due", Moment, nullable=False, index=True),
    Column("state", Json, nullable=False),
)

arrivals = company_table(
    "arrivals",
    Column("way", Label, primary_key=True),
    Column("first_at", Moment, nullable=False),
)
