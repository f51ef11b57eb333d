"""Wakelog: a system of record for fleets of AI agents."""

from wakelog.client.client import AsyncClient, Client
from wakelog.client.errors import Held, Unreachable
from wakelog.model.events import Event, Receipt, Report
from wakelog.model.problems import (
    BadInput,
    Conflict,
    Forbidden,
    NotFound,
    Problem,
    Throttled,
    TooLarge,
    Unauthenticated,
    Unavailable,
)

__all__ = [
    "AsyncClient",
    "BadInput",
    "Client",
    "Conflict",
    "Event",
    "Forbidden",
    "Held",
    "NotFound",
    "Problem",
    "Receipt",
    "Report",
    "Throttled",
    "TooLarge",
    "Unauthenticated",
    "Unavailable",
    "Unreachable",
]
