"""Wires the features into the log: what completes an event, what follows from one, and what runs on time."""

from collections.abc import Callable, Coroutine
from datetime import timedelta
from functools import partial
from typing import Any

from wakelog.audit import tree
from wakelog.fleet.activities import deadlines as activity_deadlines
from wakelog.fleet.agents.holds import held_agents
from wakelog.fleet.agents.tracking import complete_and_track
from wakelog.fleet.alerts import delivery, progress, webhooks
from wakelog.fleet.approvals import deciding as approvals
from wakelog.fleet.attention.watch import watch_forever
from wakelog.fleet.conversations.messages import announce_keys
from wakelog.fleet.inbox import leases, schedules
from wakelog.fleet.money import coverage, meters, prices
from wakelog.intake.claude_code import runs as hook_runs
from wakelog.intake.otlp import traces
from wakelog.log.append import append_recorded
from wakelog.log.charges import add_charges
from wakelog.log.retention_status import INTERVAL
from wakelog.log.titles import complete_titles
from wakelog.retention.runs import run_hourly
from wakelog.storage.rewinding import Wait, rewind_forever
from wakelog.storage.store import Store
from wakelog.storage.sweeper import Deadline
from wakelog.storage.tidying import tidy_forever
from wakelog.storage.transaction import Rules

RULES = Rules(
    append_recorded=append_recorded,
    completers=[
        complete_titles,
        prices.complete_costs,
        # Last, because an agent's policy reads the finished event.
        complete_and_track,
    ],
    reactions=[
        tree.grow,
        announce_keys,
        activity_deadlines.release_after_legal_hold,
        add_charges,
        meters.count_spend,
        coverage.hold_newcomers,
        webhooks.end_with_their_creators,
    ],
    held_agents=held_agents,
    status_listeners=[
        activity_deadlines.follow_agents,
    ],
)

DEADLINES = [
    Deadline("tokens", "expires"),
    Deadline("throttles", "resets"),
    Deadline("activities", "due", activity_deadlines.take_due_steps, batch=2_000),
    Deadline("approvals", "due", approvals.expire),
    Deadline("budgets", "period_end", meters.roll_over),
    Deadline("trigger_ids", "expires"),
    Deadline("schedules", "next_at", schedules.fire),
    Deadline("traces", "due", traces.settle),
    Deadline("hook_runs", "due", hook_runs.give_up),
]

WAITS = [
    Wait("budgets", "period_end", timedelta(days=31)),
    Wait("inbox", "leased_until", leases.LEASE),
    Wait("retention_runs", "due", INTERVAL),
    Wait("schedules", "next_at", timedelta(days=1), judged_by="last_at"),
    Wait("webhooks", "due", progress.LONGEST_BACK_OFF),
]

SERVICES: list[Callable[[Store], Coroutine[Any, Any, None]]] = [
    run_hourly,
    partial(rewind_forever, waits=WAITS),
    tidy_forever,
    delivery.deliver_forever,
    watch_forever,
]
"""Each runs on every node for as long as it serves."""
