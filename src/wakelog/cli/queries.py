"""A query as a shell hands it over, and its errors as a terminal shows them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from wakelog.cli.terminal import complain, remark, safe, width
from wakelog.model.problems import BadInput

Words = Annotated[
    list[str] | None,
    typer.Argument(metavar="[QUERY]", help="Such as 'agent:designer status:denied since:7d'."),
]
Zone = Annotated[
    str | None, typer.Option("--tz", metavar="ZONE", help="The time zone of dates. Default: this machine's.")
]

TAKES_QUERY = {"ignore_unknown_options": True}
"""Context settings that let a query start with `-`."""

_LOST_ITS_QUOTES = re.compile(r'(-?(?:[\w.]+:)?)([^:"()]*\s[^:"()]*)')
_OPERATOR = re.compile(r"\b(?:AND|OR|NOT)\b")


def query_from(words: list[str] | None) -> str:
    """One argument is the query itself. Among several, one that the shell held together stays a phrase."""
    words = words or []
    for word in words:
        if word.startswith("--"):
            raise typer.BadParameter(f"there is no option {safe(word)}.")
    return words[0] if len(words) == 1 else " ".join(map(_requoted, words))


def _requoted(word: str) -> str:
    phrase = _LOST_ITS_QUOTES.fullmatch(word)
    return f'{phrase[1]}"{phrase[2]}"' if phrase and not _OPERATOR.search(word) else word


def local_zone() -> str:
    from tzlocal import get_localzone_name

    try:
        return get_localzone_name() or "UTC"
    except LookupError as error:
        raise BadInput(
            f"This machine's time zone has no name ({error.args[0]}). Give one with --tz."
        ) from None


@contextmanager
def pointing_at_errors(query: str) -> Iterator[None]:
    try:
        yield
    except BadInput as problem:
        position = problem.extra.get("position")
        if not isinstance(position, int):
            raise
        complain(problem.detail)
        remark(f"  {query}")
        remark(f"  {' ' * width(safe(query[:position]))}^")
        raise typer.Exit(1) from None
