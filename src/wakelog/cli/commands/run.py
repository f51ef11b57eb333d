import os
import signal
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Annotated

import typer

from wakelog import Agent, Held, Problem, Run
from wakelog.cli.child import holding_signals, run_child
from wakelog.cli.options import DEFAULT_URL, Key, Url
from wakelog.cli.terminal import complain

app = typer.Typer()

# As in sysexits.h, and as shells and `env` have them.
ON_HOLD, NOT_SET_UP, CANNOT_EXECUTE, NOT_FOUND, SIGNALLED = 75, 125, 126, 127, 128


class CommandFailed(Exception):
    pass


class Signalled(BaseException):
    """Not an Exception, so that the run is recorded as killed."""


@app.command(context_settings={"allow_interspersed_args": False})
def run(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND [ARGUMENT]...")],
    name: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The run's name. Default: the program's.")
    ] = None,
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Record a task with this title around the run.")
    ] = None,
    record_arguments: Annotated[
        bool, typer.Option("--record-arguments", help="Store the arguments too, known secrets redacted.")
    ] = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Run a command and record it as a run.

    Its input, output, signals and exit status pass through, and its output is never stored. It runs also when
    the server is down, and is reported later. It does not run while the agent is on hold: the status is 75.
    """
    try:
        with holding_signals(), Agent(url, key) as agent:
            status = _record(agent, command, name or Path(command[0]).name, title, record_arguments)
    except Problem as problem:
        complain(problem.detail)
        raise typer.Exit(ON_HOLD if isinstance(problem, Held) else NOT_SET_UP) from None
    if status == -signal.SIGINT:
        # A shell leaves its loop or script only if the program died of Ctrl-C itself.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    raise typer.Exit(status if status >= 0 else SIGNALLED - status)


def _record(agent: Agent, command: list[str], name: str, title: str | None, record_arguments: bool) -> int:
    with suppress(CommandFailed, Signalled), agent.task(title) if title else nullcontext():
        run = agent.run(name)
        if record_arguments:
            run.payload["arguments"] = _without_secrets(command[1:])
        with run:
            status = _execute(command, _environment(agent, run))
            if status < 0:
                run.payload["signal"] = _signal_name(-status)
                raise Signalled(run.payload["signal"])
            run.payload["exit_status"] = status
            if status:
                raise CommandFailed(f"{name} exited with status {status}")
    return status


def _execute(command: list[str], environment: dict[str, str]) -> int:
    try:
        return run_child(command, environment)
    except (OSError, ValueError) as error:
        complain(f"Cannot run {command[0]!r}: {getattr(error, 'strerror', 'It has no name')}.")
        return NOT_FOUND if isinstance(error, FileNotFoundError | ValueError) else CANNOT_EXECUTE


def _environment(agent: Agent, run: Run) -> dict[str, str]:
    """Lets `wakelog log` within the command file its events under this run."""
    inherited = {"url": agent.address.url, "key": agent.address.key, **run.fields()}
    return {**os.environ, **{f"WAKELOG_{name.upper()}": str(value) for name, value in inherited.items()}}


def _without_secrets(arguments: list[str]) -> list[str]:
    """`--password hunter2` is a named field, though it comes as two arguments."""
    from wakelog.model.redaction import redact_json

    flags = (flag.lstrip("-") if flag.startswith("-") else "" for flag in ["", *arguments])
    return [redact_json({flag: value}).popitem()[1] for flag, value in zip(flags, arguments, strict=False)]


def _signal_name(number: int) -> str:
    return signal.Signals(number).name if number in list(signal.Signals) else f"signal {number}"
