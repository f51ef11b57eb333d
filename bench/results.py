"""The figures of one run, beside their targets."""

import os
import platform
import sqlite3
import sys
from dataclasses import dataclass

import psutil
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from bench.timing import Latency


def say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)


def amount(value: float, unit: str) -> str:
    digits = f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.3g}"
    return f"{digits}{unit}" if unit in {"x", "%"} else f"{digits} {unit}".rstrip()


def machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GiB, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    )


@dataclass(frozen=True)
class Figure:
    section: str
    name: str
    value: str
    target: str
    verdict: str
    note: str


class Results:
    def __init__(self, title: str) -> None:
        self.title = title
        self.section = ""
        self.figures: list[Figure] = []
        self.faults: list[str] = []

    def begin(self, section: str) -> None:
        self.section = section
        say(f"== {section}")

    def add(
        self,
        name: str,
        value: float,
        unit: str,
        *,
        under: float | None = None,
        at_least: float | None = None,
        note: str = "",
    ) -> None:
        target = verdict = ""
        if under is not None:
            target, verdict = f"< {amount(under, unit)}", "met" if value < under else "MISSED"
        elif at_least is not None:
            target, verdict = f">= {amount(at_least, unit)}", "met" if value >= at_least else "MISSED"
        self._keep(Figure(self.section, name, amount(value, unit), target, verdict, note))

    def latency(self, name: str, latency: Latency, *, under: float | None = None, note: str = "") -> None:
        """The median, held to `under` milliseconds, with the 95th percentile beside it."""
        notes = [f"p95 {amount(latency.p95, 'ms')}", note]
        self.add(name, latency.median, "ms", under=under, note="; ".join(filter(None, notes)))

    def remark(self, name: str, note: str) -> None:
        """A row with no figure, such as something that a peer cannot do."""
        self._keep(Figure(self.section, name, "", "", "", note))

    def check(self, name: str, actual: object, expected: object) -> None:
        """A quick answer counts for nothing if it is wrong, so a wrong one fails the run."""
        if actual != expected:
            self.fault(f"wrong answer for {name}: got {actual!r:.300}, expected {expected!r:.300}")

    def fault(self, text: str) -> None:
        self.faults.append(f"{self.section}: {text}")
        say(f"   FAULT: {text}")

    def print(self) -> None:
        headings = ["Section", "Measure", Column("Result", justify="right"), "Target", "", "Note"]
        table = Table(*headings, box=box.MARKDOWN)  # type: ignore[arg-type]
        for one in self.figures:
            verdict = Text(one.verdict, "green" if one.verdict == "met" else "bold red")
            table.add_row(one.section, one.name, one.value, one.target, verdict, one.note)
        console = Console(width=None if sys.stdout.isatty() else 400, markup=False, highlight=False)
        console.print(f"\n{self.title}\n{machine()}")
        console.print(table)
        verdicts = [one.verdict for one in self.figures]
        console.print(f"{verdicts.count('met')} targets met, {verdicts.count('MISSED')} missed")
        for fault in self.faults:
            console.print(f"FAULT in {fault}", style="bold red")

    def _keep(self, figure: Figure) -> None:
        self.figures.append(figure)
        say(f"   {figure.name}: {figure.value or figure.note} {figure.verdict}")
