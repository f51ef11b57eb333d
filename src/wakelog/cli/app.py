"""Finds the commands, loads only the one that is asked for, and reports its refusal."""

import importlib
import pkgutil
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import typer
from typer.core import TyperGroup, TyperOption
from typer.main import get_command

from wakelog import __version__
from wakelog.cli import commands
from wakelog.cli.terminal import complain
from wakelog.model.problems import Problem


class Commands(Mapping[str, Any]):
    """The modules of `commands` by command name, each imported when it is first looked up."""

    def __init__(self) -> None:
        modules = (module.name for module in pkgutil.iter_modules(commands.__path__))
        self._modules = {module.strip("_").replace("_", "-"): module for module in modules}

    def __getitem__(self, name: str) -> Any:
        module = importlib.import_module(f"{commands.__name__}.{self._modules[name]}")
        module.app._add_completion = False  # the root offers it
        module.app.rich_markup_mode = None
        command = get_command(module.app)
        command.name = name
        _give_variables(command)
        return command

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._modules))

    def __len__(self) -> int:
        return len(self._modules)


def _give_variables(command: Any) -> None:
    for option in command.params:
        if isinstance(option, TyperOption) and option.envvar is None:
            option.envvar = "WAKELOG_" + max(option.opts, key=len).lstrip("-").replace("-", "_").upper()
    for subcommand in getattr(command, "commands", {}).values():
        _give_variables(subcommand)


class Root(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        settings["commands"] = Commands()
        super().__init__(**settings)

    def list_commands(self, ctx: Any) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Problem as problem:
            complain(problem.detail)
        except UnicodeEncodeError as error:
            complain(f"Some of the text is not {error.encoding.upper()}: {error.reason}.")
        except BrokenPipeError:
            raise
        except OSError as error:
            complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        raise typer.Exit(1)


app = typer.Typer(
    cls=Root,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"max_content_width": 110},
)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"wakelog {__version__}")
        raise typer.Exit


@app.callback()
def wakelog(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A system of record for fleets of AI agents. New here? Try `wakelog demo`."""
