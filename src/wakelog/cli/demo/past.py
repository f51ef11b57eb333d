"""The company's history: ordinary working days, and one launch that did not go smoothly."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from random import Random
from typing import Any

from wakelog.cli.demo import cast
from wakelog.cli.demo.cast import Job

Event = dict[str, Any]

BUSY_DAYS = 30
ALL_DAYS = 110
SYSTEM = {"kind": "system", "id": "orchestrator"}
LAUNCH = Job(
    "designer", "Launch landing page", "The page is live, with our own photos in place of stock.",
    "figma browser image_search", "user_message", "large",
    asks="License 24 stock photos for ${amount}?", hands_to="engineer",
)  # fmt: skip

IN_A_CYCLE = {f"lifecycle.{verb}" for verb in ("wake", "error", "compactify", "memory_index", "sleep")}


class Past:
    def __init__(self, now: datetime, people: Sequence[str]) -> None:
        self._now = now
        self._people = people
        self._dice = Random(7)

    def events(self) -> list[Event]:
        """Oldest first."""
        events = [*self._founding()]
        free_from = dict.fromkeys(cast.AGENTS, self._now - timedelta(days=ALL_DAYS))
        wakes: Counter[str] = Counter()
        for start, job in sorted([*self._schedule(), *self._launch_days()], key=lambda planned: planned[0]):
            cycle = list(self._timed(self._cycle(job), max(start, free_from[job.agent])))
            if cycle[-1]["time"] < self._now:
                free_from[job.agent] = cycle[-1]["time"] + timedelta(seconds=20)
                wakes[job.agent] += 1
                number = {"wake_cycle": wakes[job.agent]}
                events += [event | number if event["type"] in IN_A_CYCLE else event for event in cycle]
        return sorted(events, key=lambda event: event["time"])

    def _founding(self) -> Iterator[Event]:
        day = self._now - timedelta(days=ALL_DAYS, hours=2)
        founder = {"kind": "human", "id": self._people[0]}
        for agent, (_, team) in cast.AGENTS.items():
            yield {"type": "lifecycle.start", "time": day, "agent": agent, "team": team, "actor": founder}

    def _schedule(self) -> Iterator[tuple[datetime, Job]]:
        """Busier by day than by night, on weekdays than at weekends, and lately than at first."""
        for hours_ago in range(ALL_DAYS * 24, 0, -1):
            hour = self._now - timedelta(hours=hours_ago)
            local = hour.astimezone()
            pace = (0.6 if 8 <= local.hour < 19 else 0.15) * (1 if local.weekday() < 5 else 0.5)
            pace = 0.9 if hours_ago <= 8 else pace if hours_ago < BUSY_DAYS * 24 else pace / 12
            for _ in range(14 if hours_ago <= 8 else 4):
                if self._dice.random() < pace:
                    yield hour + timedelta(seconds=self._dice.uniform(0, 3600)), cast.any_job(self._dice)

    def _launch_days(self) -> Iterator[tuple[datetime, Job]]:
        return ((self._now - timedelta(hours=hours), LAUNCH) for hours in (50, 1))

    def _timed(self, events: Iterator[Event], moment: datetime) -> Iterator[Event]:
        began = moment
        for event in events:
            slow = event["type"] in ("approval.answered", "task.completed", "task.failed", "budget.top_up")
            moment += timedelta(seconds=self._dice.uniform(20, 200) if slow else self._dice.uniform(0.2, 6))
            if event["type"] in ("task.completed", "task.failed", "run.ended"):
                event["payload"]["duration_ms"] = (moment - began) // timedelta(milliseconds=1)
            yield event | {"time": moment}

    def _cycle(self, job: Job) -> Iterator[Event]:
        dice = self._dice
        facts = cast.particulars(dice) | ({"amount": 480} if job is LAUNCH else {})
        person = {"kind": "human", "id": dice.choice(self._people)}
        who = {
            "agent": job.agent,
            "team": cast.team_of(job.agent),
            "actor": {"kind": "agent", "id": job.agent},
        }
        task = who | {"task": self._id("task"), "task_title": job.title.format(**facts)}
        run = task | {"run": self._id("run")}

        yield who | {"type": "lifecycle.wake", "trigger": job.trigger}
        yield task | {"type": "task.created", "actor": person if job.trigger == "user_message" else SYSTEM}
        yield run | {"type": "task.started"}
        yield run | {"type": "run.started"}
        denied = job.asks is not None and (job is LAUNCH or dice.random() < 0.15)
        for step in self._steps(job, facts, person, denied):
            yield run | step
        fault = dice.choice(cast.FAULTS) if job is not LAUNCH and dice.random() < 0.05 else None
        usage = cast.usage_of(job, dice)
        calls = [{"tool": tool, "ms": dice.randint(40, 6000)} for tool in job.tools.split()]
        status = "failed" if fault else "completed"
        yield run | {"type": "run.ended", "status": status, "usage": usage, "payload": {"tool_calls": calls}}
        result = {
            "checkpoint": f"https://checkpoints.larkspur.example/{self._id('ckpt')}",
            "tokens": usage["input_tokens"] + usage["output_tokens"],
        }
        if fault:
            yield run | {"type": "task.failed", "note": f"{fault}.", "payload": result | {"error": fault}}
            yield who | {"type": "lifecycle.error", "payload": {"error": fault}}
            yield who | {"type": "lifecycle.start", "actor": SYSTEM}
            return
        if denied and job is not LAUNCH:
            yield run | {"type": "task.cancelled", "note": "The request was denied."}
        else:
            yield run | {"type": "task.completed", "note": job.outcome.format(**facts), "payload": result}
        if dice.random() < 0.06:
            sizes = {"tokens_before": dice.randint(120_000, 190_000), "tokens_after": 14_000}
            yield who | {"type": "lifecycle.compactify", "payload": sizes}
            yield who | {"type": "lifecycle.memory_index", "payload": {"chunks": dice.randint(20, 300)}}
        yield who | {"type": "lifecycle.sleep"}

    def _steps(self, job: Job, facts: Event, person: Event, denied: bool) -> Iterator[Event]:
        if job.credential:
            yield {"type": "credential.accessed", "payload": {"credential": job.credential}}
        if job.asks:
            request = {"approval": self._id("approval"), "amount_usd": facts["amount"]}
            yield {"type": "approval.requested", "note": job.asks.format(**facts), "payload": request}
            answer = {"status": "denied", "note": "Over this month's allowance."} if denied else {}
            yield {
                "type": "approval.answered",
                "status": "approved",
                "actor": person,
                "payload": request,
            } | answer
        if job is LAUNCH:
            for level, spent in (("soft", 41.2), ("hard", 50.6)):
                spend = {"limit_usd": 50, "spent_usd": spent}
                yield {"type": f"budget.{level}_breach", "actor": SYSTEM, "payload": spend}
            reason = "Manual override after the breach: the launch cannot wait."
            yield {"type": "budget.top_up", "actor": person, "note": reason, "payload": {"amount_usd": 25}}
        if job.hands_to:
            team = cast.team_of(job.hands_to)
            verb, across = (
                ("intra_team", {}) if team == cast.team_of(job.agent) else ("cross_team", {"to_team": team})
            )
            yield {"type": f"delegation.{verb}", "payload": {"to": job.hands_to} | across}
        if job.deploys:
            release = {"environment": "production", "commit": f"{self._dice.getrandbits(160):040x}"}
            yield {"type": "deployment.started", "payload": release}
            yield {"type": "deployment.completed", "payload": release}

    def _id(self, kind: str) -> str:
        return f"{kind}_{self._dice.getrandbits(40):010x}"
