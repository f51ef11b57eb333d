from typing import Annotated

import typer

from wakelog import Client, NotFound
from wakelog.cli.options import DEFAULT_URL, AsJson, Key, Url, Yes
from wakelog.cli.output import field, local_time, print_list, print_record
from wakelog.cli.terminal import confirm, remark, say
from wakelog.cli.values import changes, switches
from wakelog.client.address import segment
from wakelog.client.values import given
from wakelog.model.problems import BadInput
from wakelog.model.team import Permission, Role

app = typer.Typer(help="Invite, list, change and remove people.", no_args_is_help=True)

Who = Annotated[str, typer.Argument(metavar="MEMBER", help="Their email address or id.")]

COLUMNS = {name: field(name) for name in ("email", "name", "role")} | {
    "joined": lambda member: local_time(member["joined"]) or "invited",
    "agents": lambda member: "all" if member["agents"] is None else ", ".join(member["agents"]) or "none",
}


@app.command("list")
def list_(as_json: AsJson = False, url: Url = DEFAULT_URL, key: Key = None) -> None:
    """List the members."""
    with Client(url, key) as client:
        print_list(client.items("/members"), COLUMNS, as_json=as_json)


@app.command()
def invite(
    email: Annotated[str, typer.Argument(metavar="EMAIL")],
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="Their name.")] = None,
    role: Annotated[Role, typer.Option(help="What they may do.")] = "member",
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Invite a person, and print the link to pass on."""
    body = given(email=email, name=name, role=role)
    with Client(url, key) as client:
        print_record(client.request("POST", "/members", json=body), as_json=as_json)
    remark("Wakelog sends no email: pass the link on yourself. It works once.")


@app.command()
def edit(
    who: Who,
    role: Annotated[Role | None, typer.Option(help="Their new role.")] = None,
    allow: Annotated[list[Permission] | None, typer.Option(help="Switch a permission on.")] = None,
    deny: Annotated[list[Permission] | None, typer.Option(help="Switch one off.")] = None,
    only_agent: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Limit them to this agent. Repeat it for several.")
    ] = None,
    all_agents: Annotated[bool, typer.Option("--all-agents", help="Lift that limit.")] = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Change a member's role, permissions or agents."""
    if only_agent and all_agents:
        raise BadInput("Give either --only-agent or --all-agents.")
    reach = {"agents": only_agent or None} if only_agent or all_agents else {}
    body = changes(given(role=role, permissions=switches(allow, deny)) | reach)
    with Client(url, key) as client:
        print_record(client.request("PATCH", _route(client, who), json=body), as_json=as_json)


@app.command()
def remove(who: Who, yes: Yes = False, url: Url = DEFAULT_URL, key: Key = None) -> None:
    """End a member's keys, sign-ins and webhooks. Their history stays."""
    with Client(url, key) as client:
        route = _route(client, who)
        confirm(f"Remove {who}?", already=yes)
        client.request("DELETE", route)
    say(f"Removed {who}.")


def _route(client: Client, who: str) -> str:
    for member in client.items("/members"):
        if who == member["id"] or who.casefold() == member["email"].casefold():
            return f"/members/{segment(member['id'])}"
    raise NotFound(f"No member has the email address or id {who}.")
