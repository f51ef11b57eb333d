"""Wakelog: a system of record for fleets of AI agents."""

from wakelog.client.activities import Activity, AsyncActivity
from wakelog.client.agent import Agent, AsyncAgent
from wakelog.client.approvals import Approval, AsyncApproval
from wakelog.client.client import AsyncClient, Client
from wakelog.client.errors import Held, Unreachable
from wakelog.client.runs import Run
from wakelog.client.tasks import Task
from wakelog.model.events import Event, Receipt, Report
from wakelog.model.inbox import Item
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

__version__ = "0.1.0"

__all__ = [
    "Activity",
    "Agent",
    "Approval",
    "AsyncActivity",
    "AsyncAgent",
    "AsyncApproval",
    "AsyncClient",
    "BadInput",
    "Client",
    "Conflict",
    "Event",
    "Forbidden",
    "Held",
    "Item",
    "NotFound",
    "Problem",
    "Receipt",
    "Report",
    "Run",
    "Task",
    "Throttled",
    "TooLarge",
    "Unauthenticated",
    "Unavailable",
    "Unreachable",
]
