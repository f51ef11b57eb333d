"""Agents, teams, schedules and the feed, as the API takes and gives them."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from wakelog.model.events import Id, Name, Timestamp

Status = Literal["running", "sleeping", "stopped", "paused", "error"]
Hold = Literal["paused", "stopped"]
HoldSource = Literal["member", "budget"]
Capability = Literal["activities"]
FeedRange = Literal["24h", "7d", "30d", "all"]

MOST_POLICY_QUERIES = 20


class AgentRecord(Struct, kw_only=True):
    id: str
    name: str
    team: str | None
    status: Status
    status_since: Timestamp | None = None
    capabilities: dict[Capability, bool]
    sensitive: list[str] = []
    """Its events that match any of these queries join the audit trail. The agent itself is not told."""
    hold: Hold | Literal["retired"] | None = None
    """What it has been ordered to be. While this is set, it should start no work."""
    held_by: list[HoldSource] = []
    wake_cycle: int = 0
    last_seen: Timestamp | None = None
    created: Timestamp
    retired: Timestamp | None = None


class NewAgent(Struct, kw_only=True, forbid_unknown_fields=True):
    """Either of `id` and `name` stands in for the other."""

    id: Name | None = None
    name: Name | None = None
    team: Name | None = None
    key: bool = False
    """Make a key for it too."""


class HiredAgent(AgentRecord, kw_only=True):
    key: str | UnsetType = UNSET
    """Shown once."""


class AgentChanges(Struct, kw_only=True, forbid_unknown_fields=True):
    name: Name | UnsetType = UNSET
    team: Name | UnsetType | None = UNSET
    capabilities: dict[Capability, bool] = {}
    sensitive: Annotated[list[str], Meta(max_length=MOST_POLICY_QUERIES)] | UnsetType = UNSET


class Team(Struct, kw_only=True):
    id: str
    name: str
    agents: int
    """How many, leaving out the retired."""


class NewTeam(Struct, kw_only=True, forbid_unknown_fields=True):
    id: Name | None = None
    name: Name | None = None


class TeamChanges(Struct, kw_only=True, forbid_unknown_fields=True):
    name: Name | UnsetType = UNSET
    add: Annotated[list[Name], Meta(max_length=1_000)] = []
    remove: Annotated[list[Name], Meta(max_length=1_000)] = []


class Merger(Struct, forbid_unknown_fields=True):
    into: Name


class NewSchedule(Struct, kw_only=True, forbid_unknown_fields=True):
    id: Id | None = None
    cron: Name
    timezone: Name = "UTC"
    name: Name | None = None
    text: str | None = None
    detail: dict[str, Any] = {}


class Schedule(Struct, kw_only=True):
    id: str
    agent: str
    cron: str
    timezone: str
    name: str | None
    text: str | None
    detail: dict[str, Any]
    next_at: Timestamp | None
    last_at: Timestamp | None


class FeedItem(Struct):
    """A lifecycle event, with its agent's name and status as they are now."""

    id: str
    assistant_id: str
    event_type: str
    trigger_type: str | None
    trigger_detail: dict[str, Any]
    chat_session_id: str | None
    wake_cycle: int | None
    created_at: Timestamp
    assistant_name: str
    assistant_status: Status
