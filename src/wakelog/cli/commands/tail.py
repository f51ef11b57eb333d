import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from wakelog import Client
from wakelog.cli.event_rows import EVENT_COLUMNS
from wakelog.cli.options import DEFAULT_URL, AsJson, Key, Url
from wakelog.cli.output import Table, cells, print_json
from wakelog.cli.queries import TAKES_QUERY, Words, Zone, local_zone, pointing_at_errors, query_from
from wakelog.cli.terminal import on_terminal
from wakelog.model.events import Event

app = typer.Typer()

COLUMN_WIDTHS = (19, 14, 22)


@app.command(context_settings=TAKES_QUERY)
def tail(
    words: Words = None,
    after: Annotated[
        int | None, typer.Option(min=0, metavar="SEQ", help="Start after this seq, not from now.")
    ] = None,
    as_json: AsJson = False,
    tz: Zone = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Print the events that match a query as they arrive."""
    query = query_from(words)
    with Client(url, key) as client, pointing_at_errors(query):
        events: Iterator[Event] = client.stream(query, after=after, tz=tz or local_zone())
        if as_json or not on_terminal():
            for event in events:
                print_json(event)
                sys.stdout.flush()
        else:
            table = Table(COLUMN_WIDTHS)
            table.print_heading(list(EVENT_COLUMNS))
            for event in events:
                table.print_row(cells(event, EVENT_COLUMNS))
