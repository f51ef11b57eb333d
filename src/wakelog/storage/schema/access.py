from sqlalchemy import Column, Integer, LargeBinary

from wakelog.storage.schema.columns import Json, Label, Moment, company_table

members = company_table(
    "members",
    Column("id", Label, primary_key=True),
    Column("email", Label, nullable=False, index=True),
    Column("name", Label, nullable=False),
    Column("role", Label, nullable=False),
    # Only where they differ from the role's.
    Column("permissions", Json, nullable=False, default={}),
    # NULL for all agents.
    Column("agents", Json),
    Column("password_hash", Label),
    Column("created", Moment, nullable=False),
    Column("joined", Moment),
    Column("removed", Moment),
)

keys = company_table(
    "keys",
    Column("id", Label, primary_key=True),
    Column("name", Label, nullable=False),
    Column("kind", Label, nullable=False),
    # A member's or an agent's id, or a service's name.
    Column("holder", Label, nullable=False),
    Column("prefix", Label, nullable=False),
    Column("hash", LargeBinary, nullable=False, index=True),
    Column("creator", Label, nullable=False),
    Column("created", Moment, nullable=False),
    Column("last_used", Moment),
    Column("revoked", Moment),
)

# Browser sign-ins and one-time links.
tokens = company_table(
    "tokens",
    Column("hash", LargeBinary, primary_key=True, index=True),
    Column("purpose", Label, nullable=False),
    Column("member", Label),
    # Who was given an invitation's link.
    Column("issuer", Label),
    Column("expires", Moment, nullable=False, index=True),
)

throttles = company_table(
    "throttles",
    Column("action", LargeBinary, primary_key=True),
    Column("count", Integer, nullable=False),
    Column("resets", Moment, nullable=False, index=True),
)
