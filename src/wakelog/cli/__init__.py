"""The `wakelog` command."""

import sys


def main() -> None:
    # httpx otherwise loads its own command line, with Rich and Pygments: a third of our start-up time.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    from wakelog.cli.app import app

    app(prog_name="wakelog")
