"""Importing: a file's text (`source`), its rows (`json_rows`, `table_rows`), their events, the upload."""
