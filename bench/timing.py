"""How long things take, in milliseconds."""

import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Latency:
    samples: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    @property
    def p95(self) -> float:
        return self.percentile(95)

    def percentile(self, rank: float) -> float:
        return sorted(self.samples)[math.ceil(len(self.samples) * rank / 100) - 1]


def milliseconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def measure(action: Callable[[], object], *, runs: int = 100, seconds: float = 2) -> Latency:
    """Time `action` after one run to warm up. A slow one stops at `seconds`, but gets three runs."""
    action()
    deadline = time.perf_counter() + seconds
    samples: list[float] = []
    while len(samples) < runs and (len(samples) < 3 or time.perf_counter() < deadline):
        samples.append(milliseconds(action))
    return Latency(samples)


def wait_until(condition: Callable[[], object], what: str, *, seconds: float, every: float = 0.005) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} seconds for {what}.")
        time.sleep(every)
