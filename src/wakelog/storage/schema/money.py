from sqlalchemy import BigInteger, Boolean, Column, Index, Integer

from wakelog.storage.schema.columns import Dollars, Json, Label, Moment, company_table
from wakelog.storage.schema.log import AMOUNTS

# Each hot event that has usage, again: narrow, and in order of time, so that a sum reads little.
charges = company_table(
    "charges",
    Column("time", BigInteger, primary_key=True),
    Column("seq", BigInteger, primary_key=True),
    Column("imported", Boolean, nullable=False),
    *(Column(name, Label) for name in ("agent", "team", "model", "task", "run")),
    *(Column(name, BigInteger, nullable=False) for name in AMOUNTS),
    Index("charges_by_task", "company", "task", "agent", "cost_micros"),
    Index("charges_by_run", "company", "run", "agent", "cost_micros"),
)

prices = company_table(
    "prices",
    Column("folded_model", Label, primary_key=True),
    Column("model", Label, nullable=False),
    Column("input_usd", Dollars, nullable=False),
    Column("cached_usd", Dollars),
    Column("output_usd", Dollars, nullable=False),
)

budgets = company_table(
    "budgets",
    # `agent:ID`, `team:ID` or `company:`. It leads the key, because ingest finds budgets by it.
    Column("scope", Label, primary_key=True),
    Column("id", Label, primary_key=True),
    Column("limit_usd", Dollars, nullable=False),
    Column("period", Label, nullable=False),
    Column("action", Label, nullable=False),
    Column("period_end", Moment, nullable=False, index=True),
    Column("spent_usd", Dollars, nullable=False),
    Column("topped_up_usd", Dollars, nullable=False),
    # The amounts of this period's top-ups that named an id.
    Column("top_ups", Json, nullable=False),
    # How many of the three lines the spend is past now, and how many have had their breach this period.
    Column("level", Integer, nullable=False),
    Column("breaches", Integer, nullable=False),
    Column("hold", Label),
    Index("budgets_by_id", "company", "id", unique=True),
    Index("budgets_by_hold", "company", "hold", "scope"),
)
