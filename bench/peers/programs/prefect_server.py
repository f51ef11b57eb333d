"""Prefect's command line, on a SQLite that is new enough for its text search."""

import runpy
import sqlite3
import sys

if sqlite3.sqlite_version_info < (3, 44):
    import pysqlite3

    sys.modules["sqlite3"] = pysqlite3

runpy.run_module("prefect", run_name="__main__")
