from typing import Annotated, Any

import typer

from wakelog import Client
from wakelog.cli.options import DEFAULT_URL, Key, Url
from wakelog.cli.terminal import say, warn
from wakelog.cli.values import json_object
from wakelog.client.values import given
from wakelog.model.ids import new_id
from wakelog.model.problems import BadInput

app = typer.Typer()

PATIENCE_SECONDS = 10


def _text(help: str, metavar: str = "TEXT") -> Any:
    return typer.Option(metavar=metavar, help=help)


@app.command()
def log(
    type: Annotated[str, typer.Argument(metavar="TYPE", help="category.verb, such as deployment.completed.")],
    words: Annotated[str | None, typer.Argument(metavar="[NOTE]", help="The same as --note.")] = None,
    note: Annotated[str | None, _text("What happened, in words.")] = None,
    status: Annotated[str | None, _text("Default: the verb.")] = None,
    payload: Annotated[
        str | None, _text("A JSON object, or - to read one from standard input.", "JSON")
    ] = None,
    agent: Annotated[str | None, _text("Default: the key's agent.", "ID")] = None,
    team: Annotated[str | None, _text("Default: the agent's team.", "ID")] = None,
    task: Annotated[str | None, _text("The task that this belongs to.", "ID")] = None,
    task_title: Annotated[str | None, _text("That task's title.")] = None,
    run: Annotated[str | None, _text("The run that this belongs to.", "ID")] = None,
    model: Annotated[str | None, _text("The model that was used.", "NAME")] = None,
    input_tokens: Annotated[int | None, _text("Tokens read, cached ones included.", "N")] = None,
    output_tokens: Annotated[int | None, _text("Tokens written.", "N")] = None,
    cost: Annotated[str | None, _text("What it cost. Default: priced from the model.", "USD")] = None,
    sensitive: Annotated[bool, typer.Option("--sensitive", help="Put it in the audit trail.")] = False,
    time: Annotated[str | None, _text("When it happened, in RFC 3339. Default: now.", "TIME")] = None,
    id: Annotated[str | None, _text("Your own id, which makes the command safe to repeat.", "ID")] = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Store one event and print its id."""
    usage = given(model=model, input_tokens=input_tokens, output_tokens=output_tokens, cost_usd=cost)
    event = given(
        id=id or new_id(),
        time=time,
        type=type,
        status=status,
        agent=agent,
        team=team,
        task=task,
        task_title=task_title,
        run=run,
        note=words or note,
        usage=usage or None,
        sensitive=sensitive or None,
        payload=json_object("--payload", payload),
    )
    with Client(url, key) as client:
        receipt = client.send([event], patience=PATIENCE_SECONDS)
    if receipt.rejected:
        raise BadInput(receipt.rejected[0].detail)
    say(event["id"])
    for held in receipt.held:
        warn(f"{held} is on hold and should start no new work.")
