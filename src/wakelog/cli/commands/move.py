from typing import Annotated

import typer

from wakelog.cli.options import DEFAULT_DATA, Archive, Data
from wakelog.cli.terminal import say

app = typer.Typer()


@app.command()
def move(
    to_db: Annotated[str, typer.Option(metavar="URL", help="An empty PostgreSQL database.")],
    to_archive: Annotated[
        str | None, typer.Option(metavar="URL", help="Copy the archive to this folder or s3:// address.")
    ] = None,
    data: Data = DEFAULT_DATA,
    archive: Archive = None,
) -> None:
    """Move a SQLite install to PostgreSQL, with the server stopped."""
    from wakelog.cli import local
    from wakelog.cli.operating import operating
    from wakelog.operations import move
    from wakelog.storage.settings import Settings

    settings = local.existing(Settings(data, archive=archive))
    with operating():
        move.move(settings, to_db, to_archive)
    say(f"Moved. Serve with the same --data, and with the new --db{' and --archive' if to_archive else ''}.")
    old = f"{settings.sqlite_file}{' and the old archive' if to_archive else ''}"
    say(f"Then delete {old}, which later erasures will not reach.")
