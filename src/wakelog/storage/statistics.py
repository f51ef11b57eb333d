"""Tells SQLite's planner that `company = ?` narrows nothing.

With no statistics it expects ten rows from that, and walks a company's whole table rather than use a
better index. Fixed figures, unlike ANALYZE, give every install the same plans from its first row.
"""

from sqlalchemy import Connection

from wakelog.storage.schema import metadata

TABLES = (
    "activities",
    "activity_history",
    "conversations",
    "conversation_members",
    "messages",
    "inbox",
    "agents",
)

_ROWS = 1_000_000
_DISTINCT_VALUES = {"company": 1, "status": 4}


def plant_statistics(connection: Connection) -> None:
    # This creates the table of statistics, and the second time loads it.
    connection.exec_driver_sql("ANALYZE sqlite_master")
    for table in (metadata.tables[name] for name in TABLES):
        connection.exec_driver_sql("DELETE FROM sqlite_stat1 WHERE tbl = ?", (table.name,))
        keys = {table.name: table.primary_key.columns} | {str(one.name): one.columns for one in table.indexes}
        for name, columns in keys.items():
            matching = [_ROWS]
            for column in columns:
                matching.append(max(1, matching[-1] // _DISTINCT_VALUES.get(column.name, 1000)))
            row = (table.name, name, " ".join(map(str, matching)))
            connection.exec_driver_sql("INSERT INTO sqlite_stat1 VALUES (?, ?, ?)", row)
    connection.exec_driver_sql("ANALYZE sqlite_master")
