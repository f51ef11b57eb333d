from pathlib import Path
from typing import Annotated

import typer

from wakelog.cli.options import DEFAULT_DATA, Archive, Data, Db, SigningKey
from wakelog.cli.terminal import count, say

app = typer.Typer()


@app.command()
def backup(
    output: Annotated[Path, typer.Option(metavar="PATH", help="The file to write.")],
    data: Data = DEFAULT_DATA,
    db: Db = None,
    archive: Archive = None,
    signing_key: SigningKey = None,
) -> None:
    """Save the database, the archive and the signing key as one file. The server can keep running."""
    from wakelog.cli import local
    from wakelog.cli.operating import operating
    from wakelog.operations.backup import back_up
    from wakelog.storage.settings import Settings

    with operating():
        manifest = back_up(local.existing(Settings(data, db, archive, signing_key=signing_key)), output)
    say(f"Saved {count(manifest.events, 'event')}, as of {manifest.taken}, to {output}.")
