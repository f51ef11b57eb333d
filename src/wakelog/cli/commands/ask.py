from typing import Annotated

import typer

from wakelog import Agent, Problem
from wakelog.cli.options import DEFAULT_URL, Key, Url
from wakelog.cli.output import print_json
from wakelog.cli.terminal import complain, remark, say
from wakelog.cli.values import duration

app = typer.Typer()

# 2 is a mistake in the arguments.
EXIT_STATUSES = {"approved": 0, "denied": 1, "expired": 3, "pending": 4}
NOT_ASKED = 5


@app.command()
def ask(
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="It is visible in the log.")],
    detail: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Why, for the person who decides.")
    ] = None,
    amount: Annotated[str | None, typer.Option(metavar="USD", help="The money that is at stake.")] = None,
    activity: Annotated[
        str | None, typer.Option(metavar="ID", help="An activity that waits for the answer.")
    ] = None,
    expires_in: Annotated[
        str | None, typer.Option(metavar="DURATION", help="How long it can be answered. Default: 4h.")
    ] = None,
    timeout: Annotated[
        str | None, typer.Option(metavar="DURATION", help="Stop waiting after this. The request stays open.")
    ] = None,
    id: Annotated[
        str | None, typer.Option(metavar="ID", help="Your own id: asking again waits for the same request.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole request as JSON.")] = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Ask a person for approval, and wait for the answer.

    The exit status is 0 if approved, 1 if denied, 3 if expired, 4 if still pending at --timeout, and 5 if
    the question could not be asked. Needs an agent's key.
    """
    try:
        life = None if expires_in is None else duration("--expires-in", expires_in)
        patience = None if timeout is None else duration("--timeout", timeout)
        with Agent(url, key) as agent:
            approval = agent.ask(
                question, detail=detail, amount_usd=amount, activity=activity, expires_in=life, id=id
            )
            if approval.status == "pending":
                remark(f"Waiting for an answer at {agent.address.url}/approvals (request {approval.id}).")
            approval.wait(patience)
    except Problem as problem:
        complain(problem.detail)
        raise typer.Exit(NOT_ASKED) from None
    if as_json:
        print_json(approval.state)
    else:
        say(f"{approval.status}: {approval.reason}" if approval.reason else approval.status)
    raise typer.Exit(EXIT_STATUSES[approval.status])
