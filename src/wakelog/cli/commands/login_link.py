from typing import Annotated

import typer

from wakelog.cli.options import DEFAULT_DATA, DEFAULT_URL, Data, Db

app = typer.Typer()


@app.command()
def login_link(
    email: Annotated[str, typer.Argument(metavar="EMAIL")],
    company: Annotated[
        str | None, typer.Option(metavar="ID", help="Which company, if the address is in several.")
    ] = None,
    data: Data = DEFAULT_DATA,
    db: Db = None,
    url: Annotated[
        str | None,
        typer.Option(
            "--url",
            metavar="URL",
            envvar=["WAKELOG_PUBLIC_URL", "WAKELOG_URL"],
            help="The server's address, for the link.",
        ),
    ] = None,
) -> None:
    """Print a link that signs a member in once, within the hour. Run it on the server."""
    from wakelog.access import sessions
    from wakelog.cli import local
    from wakelog.storage.reader import INSTALL
    from wakelog.storage.settings import Settings

    settings = local.existing(Settings(data, db))
    number, member = local.write(settings, INSTALL, sessions.find_member, email, company)
    typer.echo((url or DEFAULT_URL).rstrip("/") + local.write(settings, number, sessions.issue_link, member))
    if not url:
        typer.echo(f"If the server is not at {DEFAULT_URL}, change the start of the link.", err=True)
