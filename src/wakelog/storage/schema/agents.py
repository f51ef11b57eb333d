from sqlalchemy import BigInteger, Boolean, Column, Index, Integer

from wakelog.storage.schema.columns import Json, Label, Moment, Prose, company_table

agents = company_table(
    "agents",
    Column("id", Label, primary_key=True),
    Column("name", Label, nullable=False),
    Column("folded_name", Label, nullable=False),
    Column("team", Label),
    Column("moved", Moment),
    Column("created", Moment, nullable=False),
    Column("retired", Moment),
    # Only where they differ from the defaults.
    Column("capabilities", Json, nullable=False, default={}),
    Column("sensitive", Json),
    Column("member_hold", Label),
    Column("budget_hold", Label),
    # What everyone is shown: the strongest hold, or else `reported`.
    Column("status", Label, nullable=False, default="stopped"),
    Column("status_since", Moment),
    # What its lifecycle events say, and the times of the newest sleep and of the newest other one.
    Column("reported", Label),
    Column("reported_at", Moment),
    Column("slept_at", Moment),
    Column("wake_cycle", BigInteger, nullable=False, default=0),
    # NULL between cycles.
    Column("cycle_began", Moment),
    # The times, in milliseconds, of its last wakes since it did any work.
    Column("idle_wakes", Json),
    Column("last_seen", Moment),
    # How many items its inbox has ever been given.
    Column("delivered", BigInteger, nullable=False, default=0),
    Index("agents_by_name", "company", "folded_name"),
)

# The team that an agent had until `until`.
past_teams = company_table(
    "past_teams",
    Column("agent", Label, primary_key=True),
    Column("until", Moment, primary_key=True),
    Column("team", Label),
)

teams = company_table(
    "teams",
    Column("id", Label, primary_key=True),
    Column("name", Label, nullable=False),
    Column("merged", Boolean, nullable=False, default=False),
)

inbox = company_table(
    "inbox",
    Column("agent", Label, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("id", Label, nullable=False),
    Column("kind", Label, nullable=False),
    Column("trigger", Label),
    Column("activity", Label),
    Column("conversation", Label),
    Column("text", Prose),
    Column("detail", Json),
    Column("sender", Json),
    # A new item takes the place of one that has the same slot.
    Column("slot", Label),
    Column("created", Moment, nullable=False),
    Column("leased_until", Moment, nullable=False),
    Column("attempts", Integer, nullable=False),
    Index("inbox_by_id", "company", "id"),
    Index("inbox_by_activity", "company", "activity"),
    Index("inbox_by_slot", "company", "slot"),
)

# Outlives the item, so that a sender who missed the reply can repeat a trigger that has been handled.
trigger_ids = company_table(
    "trigger_ids",
    Column("agent", Label, primary_key=True),
    Column("id", Label, primary_key=True),
    Column("digest", BigInteger, nullable=False),
    Column("expires", Moment, nullable=False, index=True),
)

schedules = company_table(
    "schedules",
    Column("agent", Label, primary_key=True),
    Column("id", Label, primary_key=True),
    Column("cron", Label, nullable=False),
    Column("timezone", Label, nullable=False),
    Column("name", Label),
    Column("text", Prose),
    Column("detail", Json, nullable=False),
    Column("next_at", Moment, index=True),
    Column("last_at", Moment),
)
