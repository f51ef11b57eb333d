"""The first schema. Its statements are in the SQL file of the same name."""

from pathlib import Path

from alembic import op

revision = "0001"
down_revision = None

_WORDS = {
    "sqlite": {"label": "TEXT", "bytes": "BLOB", "without_rowid": " WITHOUT ROWID"},
    "postgresql": {"label": 'TEXT COLLATE "C"', "bytes": "BYTEA", "without_rowid": ""},
}


def upgrade() -> None:
    connection = op.get_bind()
    script = Path(__file__).with_suffix(".sql").read_text().format_map(_WORDS[connection.dialect.name])
    for statement in script.split(";")[:-1]:
        connection.exec_driver_sql(statement)
