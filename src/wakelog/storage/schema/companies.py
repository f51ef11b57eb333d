from sqlalchemy import BigInteger, Boolean, Column, Integer

from wakelog.storage.schema.columns import Label, Moment, company_table

companies = company_table(
    "companies",
    Column("id", Label, nullable=False, index=True, unique=True),
    Column("name", Label, nullable=False),
    Column("created", Moment, nullable=False),
    # Counters in a locked row, because a sequence would commit out of order and leave gaps.
    Column("last_seq", BigInteger, nullable=False, default=0),
    Column("audit_size", BigInteger, nullable=False, default=0),
    Column("access_changes", BigInteger, nullable=False, default=0),
    Column("hot_days", Integer, nullable=False, default=90),
    Column("archive_days", Integer, nullable=False, default=730),
    Column("audit_days", Integer),
    Column("legal_hold", Boolean, nullable=False, default=False),
)
