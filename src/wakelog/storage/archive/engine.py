"""The process's one DuckDB. It loads on first use, downloads nothing and keeps nothing on disk."""

from collections.abc import Sequence
from functools import cache
from typing import IO, TYPE_CHECKING, Any

from wakelog.model.problems import Unavailable

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    # Files are named by their descriptors, which are used again for other files.
    "enable_external_file_cache": False,
    "temp_directory": "",
    "memory_limit": "1GB",
    "allocator_background_threads": True,
}


def run(statement: str, parameters: Sequence[Any] | dict[str, Any] = ()) -> list[tuple[Any, ...]]:
    import duckdb

    try:
        with _database().cursor() as cursor:
            return cursor.execute(statement, parameters).fetchall()
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
        reason = str(error).partition("\n")[0]
        raise Unavailable(f"The archive cannot be worked on: {reason}", retry_after=5) from None


def path_of(file: IO[bytes]) -> str:
    """DuckDB opens files by name. This one reaches a file that has none, or that is deleted meanwhile."""
    return f"/dev/fd/{file.fileno()}"


@cache
def _database() -> "DuckDBPyConnection":
    import duckdb

    return duckdb.connect(config=_SETTINGS)
