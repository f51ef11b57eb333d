"""Each company's Merkle tree, and the name and key that its checkpoints are signed under."""

from sqlalchemy import BigInteger, Column, Integer, LargeBinary

from wakelog.storage.schema.columns import Label, company_table

# A row outlives its entry. Without the salt, the hash gives away nothing of what was removed.
audit_leaves = company_table(
    "audit_leaves",
    Column("leaf", BigInteger, primary_key=True),
    Column("seq", BigInteger, nullable=False),
    Column("hash", LargeBinary, nullable=False),
    Column("salt", LargeBinary),
)

# The roots of full subtrees, at every sixth level.
audit_nodes = company_table(
    "audit_nodes",
    Column("level", Integer, primary_key=True),
    Column("node", BigInteger, primary_key=True),
    Column("hash", LargeBinary, nullable=False),
)

audit_origins = company_table(
    "audit_origins",
    Column("origin", Label, nullable=False),
    Column("public_key", LargeBinary),
)
