"""The `wakelog` command."""


def main() -> None:
    from wakelog.cli.app import app

    app(prog_name="wakelog")
