"""The queries that are timed."""

import itertools
import random
from dataclasses import dataclass, field
from datetime import timedelta

from bench import fleet
from bench.scan import WORD, Question, Row, fold
from bench.workload import Workload

SAMPLE = 5000


@dataclass(frozen=True)
class Filter:
    """A query plain enough to put to other products: whole fields, any of some words, and a window."""

    fields: dict[str, str] = field(default_factory=dict)
    any_word: tuple[str, ...] = ()
    days: int | None = None

    def question(self) -> Question:
        terms = [f'{name}:"{v}"' if " " in v else f"{name}:{v}" for name, v in self.fields.items()]
        terms += [f"({' OR '.join(self.any_word)})"] if len(self.any_word) > 1 else self.any_word
        terms += [f"since:{self.days}d"] if self.days else []
        return Question(" ".join(terms), self._matches, timedelta(days=self.days) if self.days else None)

    def _matches(self, row: Row) -> bool:
        in_fields = self.fields.items() <= row.fields.items()
        return in_fields and (not self.any_word or any(map(row.says, self.any_word)))


EXAMPLES = [
    Filter({"agent": "designer", "category": "approval", "status": "denied"}, days=7),
    Filter({"task": "Launch landing page", "category": "budget"}),
    Filter({"actor": "human"}, ("breach", "override")),
]


def drawn(workload: Workload) -> list[Filter]:
    """Queries whose values the seed picks from the events, so that nobody can tune to them."""
    stride = max(1, workload.count // SAMPLE)
    rows = [Row(line) for line in itertools.islice(workload.lines(), 0, None, stride)]
    rng = random.Random(workload.seed)

    def values(*names: str) -> dict[str, str]:
        fields = rng.choice([row for row in rows if all(row.fields[name] for name in names)]).fields
        return {name: fields[name] for name in names}

    def rare_word() -> str:
        notes = [str(row.event["note"]) for row in rng.sample(rows, len(rows)) if "note" in row.event]
        words: list[str] = WORD.findall(fold(" ".join(notes)))
        return next(word for word in words if word not in fleet.COMMON)

    return [
        Filter(values("agent")),
        Filter(values("run")),
        Filter(values("task")),
        Filter(values("agent", "type"), days=30),
        Filter(values("agent") | {"status": "failed"}),
        Filter(any_word=(rare_word(),)),
        Filter(any_word=(rare_word(), rare_word())),
        Filter(values("agent"), (rng.choice(fleet.COMMON[20:]),)),
    ]


EVERYDAY = [
    Question("", lambda row: True),
    Question(
        "category:task,approval,budget since:1d",
        lambda row: row.fields["category"] in {"task", "approval", "budget"},
        timedelta(days=1),
    ),
    Question(
        "type:budget.catastrophic_breach", lambda row: row.fields["type"].endswith("catastrophic_breach")
    ),
    Question('"connection reset"', lambda row: row.says("connection reset")),
    Question("zurich", lambda row: row.says("zurich")),
    Question("vault/legal", lambda row: row.says("vault legal")),
    Question("deploy*", lambda row: row.has_prefix("deploy")),
    Question(
        'team:growth,sales -status:completed "connection reset" deploy*',
        lambda row: (
            row.teams & {"growth", "sales"}
            and row.fields["status"] != "completed"
            and row.says("connection reset")
            and row.has_prefix("deploy")
        ),
    ),
    Question("cost:>0.5", lambda row: row.usage.get("cost_usd", 0) > 0.5),
    Question("payload.amount_usd:480", lambda row: row.payload.get("amount_usd") == 480),
]

_EVERY_CATEGORY = "lifecycle,task,run,approval,delegation,budget,credential,deployment,agent"
_MANY_WORDS = fleet.RARE[:150]

HARDEST = [
    Question("k*", lambda row: row.has_prefix("k")),
    Question(
        "t* z* type:lifecycle.sleep", lambda row: row.fields["status"] == "sleep" and row.has_prefix("t")
    ),
    Question(
        "category:lifecycle status:completed",
        lambda row: row.fields["category"] == "lifecycle" and row.fields["status"] == "completed",
    ),
    Question("the category:run", lambda row: row.fields["category"] == "run" and row.says("the")),
    Question('"https the"', lambda row: row.says("https the")),
    Question("-the", lambda row: not row.says("the")),
    Question(f"-category:{_EVERY_CATEGORY}", lambda row: row.fields["category"] not in _EVERY_CATEGORY),
    Question("cost:>0.598", lambda row: row.usage.get("cost_usd", 0) > 0.598),
    Question("cost:>0.3 cost:<0.30001", lambda row: 0.3 < row.usage.get("cost_usd", 0) < 0.30001),
    Question("payload.duration_ms:>899990", lambda row: row.payload.get("duration_ms", 0) > 899990),
    Question(
        "category:run -tokens:>0 -type:run.started",
        lambda row: row.fields["category"] == "run" and not row.usage and row.fields["status"] != "started",
    ),
    Question(
        f"status:denied ({' OR '.join(_MANY_WORDS)})",
        lambda row: row.fields["status"] == "denied" and any(map(row.says, _MANY_WORDS)),
    ),
]
