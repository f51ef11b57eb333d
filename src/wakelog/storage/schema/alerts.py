from sqlalchemy import BigInteger, Column, Integer

from wakelog.storage.schema.columns import Json, Label, Moment, Prose, company_table

saved_queries = company_table(
    "saved_queries",
    Column("id", Label, primary_key=True),
    Column("name", Label, nullable=False),
    Column("q", Prose, nullable=False),
    Column("creator", Label, nullable=False),
    Column("created", Moment, nullable=False),
)

webhooks = company_table(
    "webhooks",
    Column("id", Label, primary_key=True),
    Column("name", Label, nullable=False),
    Column("url", Prose, nullable=False),
    Column("secret", Label, nullable=False),
    Column("format", Label, nullable=False),
    # With a saved `query`, `q` is kept as a copy of its text.
    Column("q", Prose, nullable=False),
    Column("query", Label),
    Column("creator", Label, nullable=False),
    Column("created", Moment, nullable=False),
    # The address by which its creator reached the dashboard, for links.
    Column("site_url", Prose, nullable=False),
    # Every event up to this seq has been delivered or passed over.
    Column("position", BigInteger, nullable=False),
    # Nobody may start on it before `due`: the end of `lease`, or else of a back-off.
    Column("due", Moment),
    Column("lease", Label),
    # Failed tries in a row, all of the event after `position`.
    Column("failures", Integer, nullable=False, default=0),
    Column("failing_since", Moment),
    Column("error", Prose),
    Column("tries", BigInteger, nullable=False, default=0),
    Column("delivered", BigInteger, nullable=False, default=0),
    Column("last_delivered", Moment),
)

webhook_tries = company_table(
    "webhook_tries",
    Column("webhook", Label, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("outcome", Json, nullable=False),
)

# The troubles whose event has been written. A row goes when its trouble ends.
troubles = company_table(
    "troubles",
    Column("kind", Label, primary_key=True),
    Column("id", Label, primary_key=True),
    Column("agent", Label),
    Column("since", BigInteger, nullable=False),
)

# A company without a row has the defaults.
thresholds = company_table(
    "thresholds",
    *(
        Column(name, Integer, nullable=False)
        for name in ("silent_minutes", "loop_wakes", "loop_minutes", "overdue_minutes", "webhook_failures")
    ),
)
