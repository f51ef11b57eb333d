from sqlalchemy import Column, Index

from wakelog.storage.schema.columns import Label, Moment, company_table

agents = company_table(
    "agents",
    Column("id", Label, primary_key=True),
    Column("name", Label, nullable=False),
    Column("folded_name", Label, nullable=False),
    Column("team", Label),
    Column("created", Moment, nullable=False),
    Column("retired", Moment),
    Index("agents_by_name", "company", "folded_name"),
)
