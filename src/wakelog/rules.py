"""Wires the features into the log: what completes an event, what follows from one, and what runs on time."""

from collections.abc import Callable, Coroutine
from typing import Any

from wakelog.audit import tree
from wakelog.log.append import append_recorded
from wakelog.log.titles import complete_titles
from wakelog.storage.store import Store
from wakelog.storage.sweeper import Deadline
from wakelog.storage.transaction import Rules, Transaction


def _nobody_is_held(tx: Transaction, agents: set[str]) -> set[str]:
    return set()


RULES = Rules(
    append_recorded=append_recorded,
    completers=[
        complete_titles,
    ],
    reactions=[
        tree.grow,
    ],
    held_agents=_nobody_is_held,
)

DEADLINES = [
    Deadline("tokens", "expires"),
    Deadline("throttles", "resets"),
]

SERVICES: list[Callable[[Store], Coroutine[Any, Any, None]]] = []
"""Each runs on every node for as long as it serves."""
