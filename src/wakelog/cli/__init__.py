"""The `wakelog` command."""

import atexit
import gc
import sys


def main() -> None:
    # Most commands end within a moment, and collecting while modules load, and at exit, is a sixth of it.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # httpx otherwise loads its own command line, with Rich and Pygments: a third of our start-up time.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    from wakelog.cli.app import app

    app(prog_name="wakelog")
