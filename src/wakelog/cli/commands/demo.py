from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def demo(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 0,
) -> None:
    """Look around an invented company whose agents are at work.

    It runs on this machine only, calls no model, and deletes its data when you press Ctrl-C.
    """
    import uvloop

    from wakelog.cli.demo.show import run_until_stopped

    uvloop.run(run_until_stopped(port))
