from sqlalchemy import Boolean, Column, Index, Integer, LargeBinary

from wakelog.storage.schema.columns import Json, Label, Moment, Prose, company_table

activities = company_table(
    "activities",
    Column("id", Label, primary_key=True),
    Column("agent", Label, nullable=False),
    Column("status", Label, nullable=False),
    Column("origin", Label),
    Column("conversation", Label),
    Column("parent", Label),
    Column("created", Moment, nullable=False),
    # The last change by the agent, or the end. Reminders and refresh requests do not count.
    Column("updated", Moment, nullable=False),
    Column("waiting_for", Label),
    Column("review_at", Moment),
    # The ids of the approvals that it waits for.
    Column("approvals", Json),
    Column("reminders", Integer, nullable=False),
    Column("refresh_pending", Boolean, nullable=False),
    Column("history_length", Integer, nullable=False),
    # When it is next reminded, cancelled or deleted.
    Column("next_step", Moment, nullable=False),
    # The same, but NULL while its agent is paused or a legal hold keeps it.
    Column("due", Moment, index=True),
    Column("paused", Moment),
    Column("erased", Boolean, nullable=False),
    Column("title", Prose, nullable=False),
    Column("resource_url", Label),
    Column("latest", Prose),
    Column("summary", Prose),
    Index("activities_by_age", "company", "created"),
    Index("activities_by_status", "company", "status", "updated"),
    Index("activities_by_agent", "company", "agent", "status", "updated"),
    Index("activities_by_review", "company", "review_at"),
    Index("activities_by_conversation", "company", "conversation", "created"),
    Index("activities_by_parent", "company", "parent", "created"),
)

activity_history = company_table(
    "activity_history",
    Column("activity", Label, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("time", Moment, nullable=False),
    Column("kind", Label, nullable=False),
    Column("actor_kind", Label, nullable=False),
    Column("actor", Label, nullable=False),
    # The id that the agent gave its update, and a hash of the update, to know it when it is sent again.
    Column("update_id", Label),
    Column("digest", LargeBinary),
    Column("text", Prose, nullable=False),
    Index("activity_history_by_update", "company", "activity", "update_id"),
)
