"""Which ways in a company has used, and since when."""

from contextlib import suppress
from datetime import datetime
from typing import Literal

from wakelog.access import Caller
from wakelog.model.problems import Unavailable
from wakelog.model.times import to_millis
from wakelog.storage.reader import Reader
from wakelog.storage.schema.intake import arrivals
from wakelog.storage.store import Store
from wakelog.storage.transaction import Transaction

Way = Literal[
    "http", "python", "pydantic-ai", "openai-agents", "langgraph", "mcp", "claude-code", "opentelemetry",
    "cloudevents", "run", "import",
]  # fmt: skip

# These send through the Python client, whose spool mixes them, so only the events tell them apart.
_CLIENT_MARKS: dict[Way, bytes] = {
    "pydantic-ai": b'"framework":"pydantic-ai"',
    "openai-agents": b'"framework":"openai-agents"',
    "langgraph": b'"framework":"langgraph"',
    "run": b'"exit_status":',
}
_MARK = "INSERT INTO arrivals (company, way, first_at) VALUES (?, ?, ?) ON CONFLICT DO NOTHING RETURNING way"


class Arrivals:
    """Get it with `store.part(Arrivals)`. Once a way has been noted, noting it again costs a look-up."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._noted: set[tuple[int, Way]] = set()

    async def note(self, company: int, way: Way, body: bytes = b"") -> None:
        if (company, way) not in self._noted:
            # What arrived is stored already, and must not be refused for the sake of this.
            with suppress(Unavailable):
                await self._store.write(company, mark, way)
                self._noted.add((company, way))
        if way == "python" and b'"run.' in body:
            for other, sign in _CLIENT_MARKS.items():
                if (company, other) not in self._noted and sign in body:
                    await self.note(company, other)


def mark(tx: Transaction, way: Way) -> None:
    if tx.sql(_MARK, (tx.company, way, to_millis(tx.now))):
        tx.signal("arrivals")


def first_arrivals(reader: Reader, caller: Caller) -> dict[str, datetime]:
    caller.require_member("manage")
    return {row.way: row.first_at for row in reader.all(reader.select(arrivals))}
