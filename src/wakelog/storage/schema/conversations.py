from sqlalchemy import Boolean, Column, Index, Integer

from wakelog.storage.schema.columns import Label, Moment, Prose, company_table

conversations = company_table(
    "conversations",
    Column("id", Label, primary_key=True),
    Column("agent", Label, nullable=False),
    Column("title", Prose),
    Column("url", Label),
    Column("created", Moment, nullable=False),
    Column("updated", Moment, nullable=False),
    Column("length", Integer, nullable=False),
    Index("conversations_by_agent", "company", "agent", "created"),
)

conversation_members = company_table(
    "conversation_members",
    Column("conversation", Label, primary_key=True),
    Column("member", Label, primary_key=True),
    Index("conversation_members_by_member", "company", "member"),
)

messages = company_table(
    "messages",
    Column("id", Label, primary_key=True),
    Column("conversation", Label, nullable=False),
    Column("number", Integer, nullable=False),
    Column("time", Moment, nullable=False),
    Column("author_kind", Label, nullable=False),
    Column("author", Label, nullable=False),
    Column("erased", Boolean, nullable=False, default=False),
    Column("text", Prose, nullable=False),
    Index("messages_in_order", "company", "conversation", "number"),
)
