import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from wakelog import Client, Problem
from wakelog.cli.options import DEFAULT_URL, Key, Url
from wakelog.cli.terminal import remark, say, warn
from wakelog.intake.claude_code.settings import Settings, with_hooks, with_server
from wakelog.model.problems import BadInput

app = typer.Typer(help="Set another program up to report to Wakelog.", no_args_is_help=True)


@app.callback()
def connect() -> None:
    """Set another program up to report to Wakelog."""


@app.command("claude-code")
def claude_code(
    project: Annotated[
        Path, typer.Option(metavar="DIR", exists=True, file_okay=False, help="The project's folder.")
    ] = Path(),
    remove: Annotated[bool, typer.Option("--remove", help="Take Wakelog's entries out again.")] = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Add Wakelog's hooks and MCP server to a project's Claude Code settings.

    The key is written to no file: Claude Code reads it from WAKELOG_KEY. Other settings stay as they are.
    """
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
        raise BadInput("--url must be an http or https address without a password, such as " + DEFAULT_URL)
    address = None if remove else url.rstrip("/")
    # Both are read before either is written, so that a fault in one changes neither.
    changes = {
        path: _changed(path, change, address)
        for path, change in (
            (project / ".claude" / "settings.json", with_hooks),
            (project / ".mcp.json", with_server),
        )
    }
    for path, text in changes.items():
        if text is not None:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")
        say(f"{'Unchanged' if text is None else 'Updated'}: {path}")
    if not remove:
        _check_key(url, key)


def _changed(path: Path, change: Callable[[Settings, str | None], Settings], url: str | None) -> str | None:
    """The file's new text, or None if it needs no change."""
    try:
        before = json.loads((path.read_bytes().strip() if path.exists() else b"") or b"{}")
        after = change(before, url)
    except ValueError as error:
        raise BadInput(f"{path} is not valid JSON, so nothing was changed: {error}.") from None
    except (AttributeError, KeyError, TypeError):
        raise BadInput(f"{path} is not laid out as Claude Code expects, so nothing was changed.") from None
    return None if after == before else json.dumps(after, indent=2, ensure_ascii=False) + "\n"


def _check_key(url: str, key: str | None) -> None:
    """Claude Code carries on when a hook is refused, so a wrong key would go unnoticed."""
    if not key:
        remark("Set WAKELOG_KEY to an agent's key in the shell that starts Claude Code.")
        return
    try:
        with Client(url, key) as client:
            me = client.request("GET", "/me")
    except Problem as problem:
        warn(f"The key could not be checked. {problem.detail}")
        return
    if me["kind"] == "agent":
        remark(f"Start Claude Code with this key in WAKELOG_KEY, and it reports as {me['id']}.")
    else:
        warn(
            f"This is a {me['kind']}'s key, and the hooks need an agent's: see `wakelog keys create --agent`."
        )
