"""Text for a terminal. What an agent wrote must not move the cursor, set colours or reorder a line."""

import re
import sys

import typer

# C0 and C1 controls, line separators, bidirectional controls and unpaired surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: object) -> str:
    """One line, with each control character spelled out, as in `\\x1b`."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def safe_json(encoded: str) -> str:
    """The same JSON value, with the controls that JSON lets through escaped as well."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", encoded)


def width(text: str) -> int:
    """In columns: most Chinese characters take two, and accents none."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def on_terminal() -> bool:
    return sys.stdout.isatty()


def say(message: str) -> None:
    """A result, on standard output."""
    typer.echo(safe(message))


def remark(message: str) -> None:
    """A word to the person, on standard error, so that it stays out of a pipe."""
    typer.echo(safe(message), err=True)


def warn(message: str) -> None:
    typer.echo(f"{typer.style('Warning:', fg='yellow', bold=True)} {safe(message)}", err=True)


def complain(message: str) -> None:
    typer.echo(f"{typer.style('Error:', fg='red', bold=True)} {safe(message)}", err=True)


def confirm(question: str, *, already: bool) -> None:
    """Only a person is asked: a script means what it says."""
    if not already and sys.stdin.isatty():
        typer.confirm(safe(question), abort=True, err=True)


def count(number: int, noun: str) -> str:
    """`1 event`, `2,500 events`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
