"""Options that several commands share. Use as `url: Url = DEFAULT_URL, key: Key = None`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from wakelog.client.address import DEFAULT_URL as DEFAULT_URL

DEFAULT_DATA = Path("wakelog-data")

Url = Annotated[str, Option("--url", metavar="URL", help="The server's address.")]
Key = Annotated[
    str | None,
    Option("--key", metavar="KEY", help="Your key. Prefer the variable: other users can see arguments."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON Lines, as when the output is piped.")]
Yes = Annotated[bool, Option("--yes", help="Do not ask for confirmation on a terminal.")]

Data = Annotated[Path, Option("--data", metavar="DIR", help="The data folder.")]
Db = Annotated[
    str | None,
    Option("--db", metavar="URL", help="A postgresql:// address. Without it, SQLite in the data folder."),
]
Archive = Annotated[
    str | None,
    Option(
        "--archive", metavar="URL", help="A folder or s3:// address for old events. Default: the data folder."
    ),
]
SigningKey = Annotated[
    Path | None,
    Option(
        "--signing-key",
        metavar="FILE",
        help="The audit trail's key, which all nodes must share. Default: in the data folder.",
    ),
]
