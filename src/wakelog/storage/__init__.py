"""The database: schema, migrations, the writer and the search index."""
