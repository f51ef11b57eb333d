from typing import Annotated

import typer

from wakelog.cli.options import DEFAULT_DATA, Data, Db
from wakelog.cli.output import print_json

app = typer.Typer()


@app.command()
def init(
    company: Annotated[str, typer.Option(metavar="NAME", help="The company's name.")],
    owner: Annotated[str, typer.Option(metavar="EMAIL", help="The first owner.")],
    data: Data = DEFAULT_DATA,
    db: Db = None,
) -> None:
    """Create a company, with the server stopped, and print its owner's key."""
    from wakelog.access import companies
    from wakelog.cli import local
    from wakelog.storage.reader import INSTALL
    from wakelog.storage.settings import Settings
    from wakelog.storage.store import claim_folder

    settings = Settings(data, db)
    with claim_folder(settings):
        founded = local.write(settings, INSTALL, companies.found, companies.Founding(company, owner))
    print_json({"company": founded.id, "key": founded.secret})
