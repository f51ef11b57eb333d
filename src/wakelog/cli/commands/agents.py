from typing import Annotated

import typer

from wakelog import Client
from wakelog.cli.options import DEFAULT_URL, AsJson, Key, Url, Yes
from wakelog.cli.output import field, print_list, print_record, time_field
from wakelog.cli.terminal import confirm, remark
from wakelog.cli.values import changes, json_object, switches
from wakelog.client.address import segment
from wakelog.client.values import given
from wakelog.model.agents import Capability

app = typer.Typer(help="Add, list and control agents.", no_args_is_help=True)

Id = Annotated[str, typer.Argument(metavar="ID", help="The agent's permanent id.")]
Name = Annotated[str | None, typer.Option(metavar="TEXT", help="The name that people see.")]
Team = Annotated[str | None, typer.Option(metavar="ID", help="The agent's team.")]

COLUMNS = {name: field(name) for name in ("id", "name", "team", "status")} | {
    "held by": lambda agent: ", ".join(agent["held_by"]),
    "last seen": time_field("last_seen"),
}
ORDERS = {
    "start": "Start an agent, and queue its initial trigger.",
    "stop": "Stop an agent. It then takes no triggers.",
    "pause": "Pause an agent. Its triggers queue.",
    "unpause": "Let a paused agent carry on.",
}


@app.command("list")
def list_(as_json: AsJson = False, url: Url = DEFAULT_URL, key: Key = None) -> None:
    """List the agents and their status."""
    with Client(url, key) as client:
        empty = "There are no agents yet. Add one with: wakelog agents add ID"
        print_list(client.items("/agents"), COLUMNS, as_json=as_json, empty=empty)


@app.command()
def show(id: Id, as_json: AsJson = False, url: Url = DEFAULT_URL, key: Key = None) -> None:
    """Print one agent."""
    with Client(url, key) as client:
        print_record(client.request("GET", _route(id)), as_json=as_json)


@app.command()
def add(
    id: Id,
    name: Name = None,
    team: Team = None,
    no_key: Annotated[bool, typer.Option("--no-key", help="Make no key for it.")] = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Add an agent, and print its key."""
    with Client(url, key) as client:
        agent = client.request("POST", "/agents", json=given(id=id, name=name, team=team))
        if not no_key:
            agent["key"] = client.request("POST", "/keys", json={"name": id, "agent": agent["id"]})["key"]
    print_record(agent, as_json=as_json)
    if not no_key:
        remark("The key is shown only now. Give it to the agent as WAKELOG_KEY.")


@app.command()
def edit(
    id: Id,
    name: Name = None,
    team: Team = None,
    enable: Annotated[list[Capability] | None, typer.Option(help="Switch a capability on.")] = None,
    disable: Annotated[list[Capability] | None, typer.Option(help="Switch one off.")] = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Rename an agent, move it, or switch its capabilities."""
    body = changes(given(name=name, team=team, capabilities=switches(enable, disable)))
    with Client(url, key) as client:
        print_record(client.request("PATCH", _route(id), json=body), as_json=as_json)


@app.command()
def wake(
    id: Id,
    text: Annotated[
        str | None, typer.Argument(metavar="[TEXT]", help="For the agent alone: it stays out of the log.")
    ] = None,
    trigger: Annotated[str, typer.Option(metavar="TYPE", help="Such as custom_event.")] = "manual",
    detail: Annotated[
        str | None, typer.Option(metavar="JSON", help="An object for the agent, or - for standard input.")
    ] = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Put a trigger in an agent's inbox."""
    body = given(trigger=trigger, text=text, detail=json_object("--detail", detail))
    with Client(url, key) as client:
        print_record(client.request("POST", f"{_route(id)}/triggers", json=body), as_json=as_json)


def give_order(
    context: typer.Context, id: Id, as_json: AsJson = False, url: Url = DEFAULT_URL, key: Key = None
) -> None:
    with Client(url, key) as client:
        print_record(client.request("POST", f"{_route(id)}/{context.info_name}"), as_json=as_json)


for order, help in ORDERS.items():
    app.command(order, help=help)(give_order)


@app.command()
def retire(
    context: typer.Context,
    id: Id,
    yes: Yes = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Retire an agent for good. Its keys are revoked and its history stays."""
    confirm(f"Retire {id} for good?", already=yes)
    give_order(context, id, as_json, url, key)


def _route(id: str) -> str:
    return f"/agents/{segment(id)}"
