"""What an agent's events add up to. It touches no storage, and its times are milliseconds."""

import msgspec
from msgspec import Struct

from wakelog.model.agents import Hold, Status

STATUS_AFTER: dict[str, Status] = {
    "lifecycle.start": "sleeping",
    "lifecycle.unpause": "sleeping",
    "lifecycle.sleep": "sleeping",
    "lifecycle.wake": "running",
    "lifecycle.stop": "stopped",
    "lifecycle.pause": "paused",
    "agent.paused": "paused",
    "lifecycle.error": "error",
}
INACTIVE = ("paused", "stopped")
"""With these statuses an agent is given nothing from its inbox."""
MOST_IDLE_WAKES = 20

_LARGEST_COUNT = 10**12
_ORDERS = ("pause", "unpause", "stop")
_ASKED_FOR_BY_A_PERSON = ("user_message", "manual")


def strongest(*holds: Hold | None) -> Hold | None:
    return "stopped" if "stopped" in holds else "paused" if "paused" in holds else None


class State(Struct, gc=False):
    """Columns of `agents`, as the driver gives them. Events change those from `status` on."""

    id: str
    team: str | None
    moved: int | None
    sensitive: str | None
    retired: int | None
    member_hold: Hold | None
    budget_hold: Hold | None
    status: Status
    status_since: int | None
    reported: Status | None
    reported_at: int | None
    slept_at: int | None
    wake_cycle: int
    cycle_began: int | None
    idle_wakes: str | None
    last_seen: int | None

    def count_cycle(self, verb: str, time: int, given: int | None) -> int | None:
        """The wake cycle that a lifecycle event belongs to."""
        if verb == "wake":
            if given is None or given >= self.wake_cycle:
                self.cycle_began = time
            counted = min(self.wake_cycle + 1, _LARGEST_COUNT)
            self.wake_cycle = counted if given is None else max(given, self.wake_cycle)
            return self.wake_cycle if given is None else given
        if self.cycle_began is None or time < self.cycle_began:
            return given
        # An error may or may not be followed by its cycle's sleep, so it leaves the cycle open for that.
        outside = verb == "start" or (verb in _ORDERS and self.reported != "running")
        if verb in ("sleep", "start"):
            self.cycle_began = None
        return self.wake_cycle if given is None and not outside else given

    def note_status(self, type: str, time: int, *, ordered: bool) -> None:
        """Arrival order does not matter. An order given here counts whatever the agent's clock has said."""
        newest = time >= (self.reported_at or 0)
        if type == "lifecycle.sleep":
            self.slept_at = max(time, self.slept_at or 0)
            if newest and self.reported in (None, "running"):
                self.reported = "sleeping"
        elif newest or ordered:
            slept_since = type == "lifecycle.wake" and (self.slept_at or 0) > time
            self.reported, self.reported_at = "sleeping" if slept_since else STATUS_AFTER[type], time
        if self.settle(time) == "running" and type == "lifecycle.wake" and newest:
            self.status_since = time

    def note_contact(self, time: int) -> None:
        self.last_seen = max(time, self.last_seen or 0)
        if self.reported is None:
            self.reported = "sleeping"
            self.settle(time)

    def note_wake(self, time: int, trigger: str | None) -> None:
        if trigger not in _ASKED_FOR_BY_A_PERSON:
            earlier: list[int] = msgspec.json.decode(self.idle_wakes or "[]")
            self.idle_wakes = str([*earlier, time][-MOST_IDLE_WAKES:])

    def settle(self, time: int) -> Status:
        hold = "stopped" if self.retired else strongest(self.member_hold, self.budget_hold)
        if (status := hold or self.reported or "stopped") != self.status:
            self.status, self.status_since = status, time
        return status
