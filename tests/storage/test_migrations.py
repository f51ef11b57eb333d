from contextlib import closing

from sqlalchemy import inspect

from wakelog.storage import migrations
from wakelog.storage.database import Database
from wakelog.storage.schema import metadata
from wakelog.storage.settings import Settings


def test_the_migrations_give_the_declared_schema(new_database, tmp_path_factory):
    def tables_after(build):
        settings = Settings(data=tmp_path_factory.mktemp("data"), db=new_database())
        with (
            closing(Database(settings, writing=True)) as database,
            migrations.changing(database) as connection,
        ):
            build(connection)
            inspector = inspect(connection)
            names = set(inspector.get_table_names()) - {"alembic_version"}
            return {name: described(inspector, name) for name in names}

    migrated = tables_after(migrations.migrate)
    assert set(migrated) == set(metadata.tables)
    assert migrated == tables_after(metadata.create_all)


def described(inspector, table):
    return {
        "columns": [column | {"type": repr(column["type"])} for column in inspector.get_columns(table)],
        "key": inspector.get_pk_constraint(table),
        "indexes": inspector.get_indexes(table),
        "options": inspector.get_table_options(table),
    }
