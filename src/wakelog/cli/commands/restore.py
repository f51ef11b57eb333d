from pathlib import Path
from typing import Annotated

import typer

from wakelog.cli.options import DEFAULT_DATA, Archive, Data, Db, SigningKey
from wakelog.cli.terminal import count, say

app = typer.Typer()


@app.command()
def restore(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A file from `wakelog backup`.")],
    data: Data = DEFAULT_DATA,
    db: Db = None,
    archive: Archive = None,
    signing_key: SigningKey = None,
) -> None:
    """Make a new install from a backup. It overwrites nothing."""
    from wakelog.cli.operating import operating
    from wakelog.operations import restore
    from wakelog.storage.settings import Settings

    with operating():
        manifest = restore.restore(path, Settings(data, db, archive, signing_key=signing_key))
    say(f"Restored {count(manifest.events, 'event')}.")
    say(restore.consequences(manifest.taken))
    say("Each audit trail goes on under a new origin, with the same key.")
