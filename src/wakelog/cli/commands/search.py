from collections.abc import Iterator
from itertools import islice
from typing import Annotated

import typer

from wakelog import Client
from wakelog.cli.event_rows import EVENT_COLUMNS
from wakelog.cli.options import DEFAULT_URL, AsJson, Key, Url
from wakelog.cli.output import print_list
from wakelog.cli.queries import TAKES_QUERY, Words, Zone, local_zone, pointing_at_errors, query_from
from wakelog.cli.terminal import remark
from wakelog.model import limits
from wakelog.model.events import Event

app = typer.Typer()


@app.command(context_settings=TAKES_QUERY)
def search(
    words: Words = None,
    limit: Annotated[
        int, typer.Option(min=0, metavar="N", help="The most events to print; 0 for all.")
    ] = limits.PAGE_DEFAULT,
    as_json: AsJson = False,
    tz: Zone = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Print the events that match a query, newest first."""
    query = query_from(words)
    with Client(url, key) as client, pointing_at_errors(query):
        found: Iterator[Event] = client.search(query, tz=tz or local_zone(), limit=limit and limit + 1)
        empty = f"No events match {query}" if query else "There are no events yet."
        print_list(islice(found, limit or None), EVENT_COLUMNS, as_json=as_json, empty=empty)
        if next(found, None):
            remark(f"These are the newest {limit:,}. For all of them, add --limit 0.")
