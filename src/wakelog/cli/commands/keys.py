from typing import Annotated

import typer

from wakelog import Client
from wakelog.cli.options import DEFAULT_URL, AsJson, Key, Url
from wakelog.cli.output import field, print_list, print_record, time_field
from wakelog.cli.terminal import remark, say
from wakelog.client.address import segment
from wakelog.client.values import given

app = typer.Typer(help="Create, list and revoke keys.", no_args_is_help=True)

COLUMNS = {name: field(name) for name in ("id", "prefix", "kind", "holder", "name")} | {
    "last used": time_field("last_used"),
    "revoked": time_field("revoked"),
}


@app.command("list")
def list_(as_json: AsJson = False, url: Url = DEFAULT_URL, key: Key = None) -> None:
    """List the keys that you may see."""
    with Client(url, key) as client:
        print_list(client.items("/keys"), COLUMNS, as_json=as_json, empty="There are no keys.")


@app.command()
def create(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What the key is for.")],
    agent: Annotated[str | None, typer.Option(metavar="ID", help="Make a key for this agent.")] = None,
    service: Annotated[bool, typer.Option("--service", help="Make a key for an orchestrator.")] = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Create a key: your own, unless an option says otherwise."""
    with Client(url, key) as client:
        made = client.request("POST", "/keys", json=given(name=name, agent=agent, service=service or None))
    print_record(made, as_json=as_json)
    remark("The key is shown only now.")


@app.command()
def revoke(
    id: Annotated[str, typer.Argument(metavar="ID", help="As `wakelog keys list` shows it.")],
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Revoke a key. It stops working within a second."""
    with Client(url, key) as client:
        client.request("DELETE", f"/keys/{segment(id)}")
    say(f"Revoked {id}.")
