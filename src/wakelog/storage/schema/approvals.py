from sqlalchemy import BigInteger, Column, Index

from wakelog.storage.schema.columns import Label, Moment, company_table

# The words stay in the two events, so that erasing those erases them everywhere.
approvals = company_table(
    "approvals",
    Column("request_seq", BigInteger, primary_key=True),
    Column("answer_seq", BigInteger),
    Column("id", Label, nullable=False),
    Column("agent", Label, nullable=False),
    Column("activity", Label),
    Column("status", Label, nullable=False),
    Column("sent_digest", BigInteger, nullable=False),
    Column("requested", Moment, nullable=False),
    Column("expires", Moment, nullable=False),
    # `expires` again, for as long as it is pending.
    Column("due", Moment, index=True),
    Column("answered", Moment),
    Column("answered_by", Label),
    Index("approvals_by_id", "company", "id", unique=True),
    Index("approvals_by_status", "company", "status", "request_seq", "agent"),
)
