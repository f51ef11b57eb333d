"""Generated events: a history in a cached file, and new ones to send on top of it."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from bench import fleet
from bench.fleet import Event
from bench.results import say

WORK = Path(__file__).parent / ".work"
HISTORY_DAYS = 80


def batched(events: Iterable[Event], size: int) -> Iterator[list[Event]]:
    remaining = iter(events)
    while batch := list(itertools.islice(remaining, size)):
        yield batch


@dataclass(frozen=True)
class Workload:
    count: int
    agents: int
    seed: int
    folder: Path
    """Holds the file, and whatever is cached from it."""

    @classmethod
    def generate(cls, count: int, agents: int, seed: int) -> "Workload":
        """The history ends when it is made, and is made again each day so that "today" has events."""
        now = datetime.now(UTC)
        workload = cls(count, agents, seed, WORK / f"{now:%Y-%m-%d}-{count}-{agents}-{seed}")
        if not workload.file.exists():
            say(f"Generating {workload} ...")
            workload.folder.mkdir(parents=True, exist_ok=True)
            partial = workload.file.with_suffix(".partial")
            with partial.open("wb") as output:
                for event in fleet.history(count, seed, agents, HISTORY_DAYS, now):
                    output.write(msgspec.json.encode(event) + b"\n")
            partial.rename(workload.file)
        return workload

    def __str__(self) -> str:
        return f"{self.count:,} events from {self.agents:,} agents, seed {self.seed}"

    @property
    def file(self) -> Path:
        return self.folder / "events.jsonl"

    def lines(self) -> Iterator[str]:
        """Oldest first."""
        with self.file.open(encoding="utf-8") as lines:
            yield from lines

    def events(self) -> Iterator[Event]:
        return map(msgspec.json.decode, self.lines())

    def fresh(self, count: int, variant: int = 1) -> list[Event]:
        """Events of the last minute. Their ids are in neither the history nor another variant."""
        seed = self.seed + variant * 1_000_003
        return list(fleet.history(count, seed, self.agents, 1 / 1440, datetime.now(UTC)))
