import time
from typing import Annotated

import typer

from wakelog import Client
from wakelog.cli.options import DEFAULT_URL, Key, Url
from wakelog.cli.output import print_record
from wakelog.cli.values import duration
from wakelog.client.api import LONG_POLL_SECONDS
from wakelog.model.inbox import ItemKind

app = typer.Typer()

EMPTY = 4


@app.command()
def inbox(
    wait: Annotated[str, typer.Option(metavar="DURATION", help="How long to wait for an item.")] = "0",
    kind: Annotated[
        ItemKind | None,
        typer.Option(help="Leave other kinds in the inbox."),
    ] = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Take the oldest item from the agent's inbox and print it.

    This is how a script gets its triggers, reminders and refresh requests. The exit status is 4 if there
    is none.
    """
    deadline = time.monotonic() + duration("--wait", wait).total_seconds()
    with Client(url, key) as client:
        while True:
            left = round(min(max(deadline - time.monotonic(), 0), LONG_POLL_SECONDS), 3)
            for item in client.request("GET", "/inbox", params={"wait": left, "limit": 1, "kind": kind})[
                "items"
            ]:
                print_record(item)
                client.request("POST", "/inbox/ack", json={"ids": [item["id"]]})
                return
            if time.monotonic() >= deadline:
                raise typer.Exit(EMPTY)
