from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from wakelog import Activity, Agent, Client
from wakelog.cli.options import DEFAULT_URL, AsJson, Key, Url
from wakelog.cli.output import field, print_list, print_record, time_field
from wakelog.cli.terminal import on_terminal, say
from wakelog.cli.values import duration
from wakelog.client.address import segment
from wakelog.model.activities import Origin, WaitingFor

app = typer.Typer(help="Let people follow a script's work, and see what is open.", no_args_is_help=True)

Id = Annotated[str, typer.Argument(metavar="ID", help="As `wakelog activity open` printed it.")]
Note = Annotated[str | None, typer.Argument(metavar="[NOTE]", help="A line for the history.")]
Summary = Annotated[str, typer.Argument(metavar="SUMMARY", help="The outcome, or the reason.")]

COLUMNS = {name: field(name) for name in ("id", "agent", "status")} | {
    "review at": time_field("review_at"),
    "title": lambda activity: "Private activity" if activity.get("private") else activity["title"],
}
HISTORY_COLUMNS = {"time": time_field("time"), "kind": field("kind"), "text": field("text")}


@app.command("open")
def open_(
    title: Annotated[str, typer.Argument(metavar="TITLE")],
    id: Annotated[
        str | None, typer.Option(metavar="ID", help="Your own id, which makes the command safe to repeat.")
    ] = None,
    origin: Annotated[Origin | None, typer.Option(help="Where the work came from.")] = None,
    conversation: Annotated[
        str | None, typer.Option(metavar="ID", help="Show it only to this conversation's members.")
    ] = None,
    resource_url: Annotated[
        str | None, typer.Option(metavar="URL", help="A link to the pull request, order or the like.")
    ] = None,
    parent: Annotated[str | None, typer.Option(metavar="ID", help="The activity that it is part of.")] = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Open an activity and print its id."""
    with Agent(url, key) as agent:
        opened = agent.activity(
            title, id=id, origin=origin, conversation=conversation, resource_url=resource_url, parent=parent
        )
    say(opened.id)


@app.command()
def progress(
    id: Id, note: Annotated[str, typer.Argument(metavar="NOTE")], url: Url = DEFAULT_URL, key: Key = None
) -> None:
    """Add a line to its history. This answers a reminder or a refresh."""
    with _activity(id, url, key) as activity:
        activity.progress(note)


@app.command()
def wait(
    id: Id,
    waiting_for: Annotated[WaitingFor, typer.Option("--for", help="What it waits for.")],
    check_in: Annotated[
        str, typer.Option(metavar="DURATION", help="When to be reminded, such as 4h. At most 48h.")
    ],
    note: Note = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Mark it as waiting. The command returns at once."""
    with _activity(id, url, key) as activity:
        activity.wait(waiting_for, check_in=duration("--check-in", check_in), note=note)


@app.command()
def resume(id: Id, note: Note = None, url: Url = DEFAULT_URL, key: Key = None) -> None:
    """Mark it as running again."""
    with _activity(id, url, key) as activity:
        activity.resume(note)


@app.command()
def done(id: Id, summary: Summary, url: Url = DEFAULT_URL, key: Key = None) -> None:
    """Finish it."""
    with _activity(id, url, key) as activity:
        activity.done(summary)


@app.command()
def fail(id: Id, summary: Summary, url: Url = DEFAULT_URL, key: Key = None) -> None:
    """Finish it as failed."""
    with _activity(id, url, key) as activity:
        activity.fail(summary)


@app.command()
def cancel(id: Id, summary: Summary, url: Url = DEFAULT_URL, key: Key = None) -> None:
    """Finish it as no longer needed."""
    with _activity(id, url, key) as activity:
        activity.cancel(summary)


@app.command("list")
def list_(
    agent: Annotated[str | None, typer.Option(metavar="ID", help="Only this agent's.")] = None,
    finished: Annotated[bool, typer.Option("--finished", help="Include finished ones.")] = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """List the open activities."""
    params = {"agent": agent, "status": None if finished else "open"}
    with Client(url, key) as client:
        found = client.items("/activities", params=params)
        print_list(found, COLUMNS, as_json=as_json, empty="No activities.")


@app.command()
def show(id: Id, as_json: AsJson = False, url: Url = DEFAULT_URL, key: Key = None) -> None:
    """Print one activity and its history."""
    with Client(url, key) as client:
        activity = client.request("GET", f"/activities/{segment(id)}")
    history = None if as_json or not on_terminal() else activity.pop("history", None)
    print_record(activity, as_json=as_json)
    if history:
        say("")
        print_list(history, HISTORY_COLUMNS)


@contextmanager
def _activity(id: str, url: str, key: str | None) -> Iterator[Activity]:
    with Agent(url, key) as agent:
        yield agent.get_activity(id)
