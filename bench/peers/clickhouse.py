"""ClickHouse through chdb. It is timed inside its own process, so unlike the others it pays for no HTTP."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from bench.peers.environment import command_for, variables
from bench.questions import Filter
from bench.scan import PAGE, WORD, fields_of, fold, texts_of
from bench.timing import Latency
from bench.workload import Workload

REQUIREMENTS = ["chdb==4.6.0"]
TABLE = """
CREATE TABLE events (
    id String, time DateTime64(3, 'UTC'), type LowCardinality(String), category LowCardinality(String),
    status LowCardinality(String), actor LowCardinality(String), agent LowCardinality(String),
    task String, run String, cost Decimal(18, 6), words String, body String,
    INDEX by_words words TYPE text(tokenizer = splitByNonAlpha),
    INDEX by_task task TYPE bloom_filter GRANULARITY 1,
    INDEX by_run run TYPE bloom_filter GRANULARITY 1
) ENGINE = MergeTree ORDER BY time
"""
COUNT_BY_DAY = "SELECT toDate(time) AS day, category, count() FROM events GROUP BY day, category"
COST_BY_AGENT = (
    "SELECT agent, sum(cost) AS total FROM events GROUP BY agent HAVING total > 0 ORDER BY total DESC"
)


@dataclass(frozen=True)
class Timed:
    rows: list[list[Any]]
    samples: list[float]

    @property
    def latency(self) -> Latency:
        return Latency(self.samples)


def newest(query: Filter) -> str:
    conditions = [f"{name} = {value!r}" for name, value in query.fields.items()]
    if query.any_word:
        conditions.append(f"hasAnyTokens(words, {list(query.any_word)!r})")
    if query.days:
        conditions.append(f"time >= now() - INTERVAL {query.days} DAY")
    return f"SELECT id, body FROM events WHERE {' AND '.join(conditions)} ORDER BY time DESC LIMIT {PAGE}"


def time_queries(workload: Workload, folder: Path, queries: Sequence[str]) -> list[Timed]:
    """Load the history into one fully merged part, then time each query."""
    rows = folder / "rows.jsonl"
    write_rows(workload, rows)
    load = f"INSERT INTO events SELECT * FROM file({str(rows)!r}, JSONEachRow)"
    job = {"setup": [TABLE, load, "OPTIMIZE TABLE events FINAL"], "queries": queries}
    command = [*command_for("chdb_timer", REQUIREMENTS), str(folder / "data")]
    output = subprocess.check_output(command, input=msgspec.json.encode(job), env=variables(folder))
    return msgspec.json.decode(output, type=list[Timed])


def write_rows(workload: Workload, file: Path) -> None:
    with file.open("wb") as output:
        for line in workload.lines():
            event = msgspec.json.decode(line)
            row = fields_of(event) | {
                "id": event["id"],
                "time": event["time"].replace("T", " ").removesuffix("Z"),
                "cost": f"{event.get('usage', {}).get('cost_usd', 0):.6f}",
                "words": " ".join(WORD.findall(fold(" ".join(texts_of(event))))),
                "body": line.rstrip(),
            }
            output.write(msgspec.json.encode(row) + b"\n")
