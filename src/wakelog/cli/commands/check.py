import typer

from wakelog.cli.options import DEFAULT_DATA, Archive, Data, Db, SigningKey
from wakelog.cli.terminal import complain, count, say

app = typer.Typer()


@app.command()
def check(
    data: Data = DEFAULT_DATA, db: Db = None, archive: Archive = None, signing_key: SigningKey = None
) -> None:
    """Look for damage in the database, index, totals, archive and audit tree. The server can keep running."""
    from wakelog.cli import local
    from wakelog.cli.operating import operating
    from wakelog.operations import check
    from wakelog.storage.settings import Settings

    damaged = 0
    with operating():
        for company, part, faults in check.check(
            local.existing(Settings(data, db, archive, signing_key=signing_key))
        ):
            damaged += bool(faults)
            for line in faults or ["ok"]:
                say(f"{f'{company} ' if company else ''}{part}: {line}")
    if damaged:
        complain(f"Found damage in {count(damaged, 'part')}.")
        raise typer.Exit(1)
