"""Wakelog beside ClickHouse, Prefect and Phoenix on the same events. Slow, so it runs only when named.

Prefect and Phoenix store a few hundred events a second. So they get the oldest few thousand through
their APIs, which is what is timed, and the rest of the history is written straight into their tables.
Every answer is checked against the plain scan, and a wrong one is left out of the ratios.
"""

import itertools
import statistics
from dataclasses import dataclass
from decimal import Decimal

from bench import questions
from bench.harness import Bench
from bench.peers import clickhouse
from bench.peers.phoenix import Phoenix
from bench.peers.prefect import Prefect
from bench.peers.service import Service
from bench.results import amount, say
from bench.scan import Answers
from bench.sections.search import label, time_checked
from bench.server import Server
from bench.timing import measure
from bench.totals import COST_BY_AGENT, COUNT_BY_DAY, STATS, Totals

BY_DEFAULT = False


@dataclass(frozen=True)
class Ingest:
    """One way of sending. Wakelog gets more events, or its turn would be too short to time."""

    name: str
    batch: int
    connections: int
    peer_events: int
    times_prefect: int


INGESTS = [Ingest("Batches of 500", 500, 4, 4000, 50), Ingest("One event a request", 1, 32, 1000, 30)]
MORE_FOR_WAKELOG = 10


def run(bench: Bench) -> None:
    race = Race(bench)
    race.time_wakelog()
    race.against_clickhouse()
    for product in (Prefect, Phoenix):
        with bench.scratch() as folder:
            race.against_service(product(folder))


class Race:
    def __init__(self, bench: Bench) -> None:
        self.bench, self.results, self.workload = bench, bench.results, bench.workload
        self.filters = [*questions.EXAMPLES, *questions.drawn(self.workload)]
        self.questions = [one.question() for one in self.filters]
        self.answers = Answers(self.workload, self.questions)
        self.totals = Totals.scan(self.workload)
        self.our_searches: list[float] = []
        self.our_totals: list[float] = []
        self.our_rates: list[float] = []

    def time_wakelog(self) -> None:
        with self.bench.serve() as server:
            for question in self.questions:
                latency = time_checked(self.bench, server, question, self.answers)
                self.results.latency(f"Wakelog: {label(question)}", latency)
                self.our_searches.append(latency.median)
            self.results.check("the totals", Totals.ask(server.api), self.totals)
            self.our_totals = [server.api.time(STATS, **one).median for one in (COUNT_BY_DAY, COST_BY_AGENT)]
        with self.bench.serve(empty=True) as server:
            self.our_rates = self._ingest("Wakelog", server, MORE_FOR_WAKELOG)

    def against_clickhouse(self) -> None:
        queries = [*map(clickhouse.newest, self.filters), clickhouse.COUNT_BY_DAY, clickhouse.COST_BY_AGENT]
        with self.bench.scratch() as folder:
            *searches, counts, costs = clickhouse.time_queries(self.workload, folder, queries)
        pages = [([row[0] for row in timed.rows], timed.latency.median) for timed in searches]
        self._compare_searches("ClickHouse", pages, mean=5, least=2)
        theirs = Totals(
            {(day, category): int(count) for day, category, count in counts.rows},
            {agent: Decimal(cost) for agent, cost in costs.rows},
        )
        self.results.check("ClickHouse's totals", theirs, self.totals)
        names = ["count by day and category", "cost by agent"]
        for name, timed, ours in zip(names, [counts, costs], self.our_totals, strict=True):
            note = f"{amount(ours, 'ms')} against {amount(timed.latency.median, 'ms')}"
            self.results.add(
                f"Lead on ClickHouse: {name}", timed.latency.median / ours, "x", at_least=2, note=note
            )

    def against_service(self, peer: Service) -> None:
        with peer.running():
            rates = self._ingest(peer.name, peer, 1)
        for ingest, ours, theirs in zip(INGESTS, self.our_rates, rates, strict=True):
            target = ingest.times_prefect if isinstance(peer, Prefect) else None
            self.results.add(
                f"Lead on {peer.name}: {ingest.name.lower()}", ours / theirs, "x", at_least=target
            )
        sent = peer.stored()
        say(f"   writing the rest into {peer.name}'s tables ...")
        peer.fill(itertools.islice(self.workload.events(), sent, None))
        self.results.remark(
            f"{peer.name}: history", f"{sent:,} events by its API, the rest straight into its tables"
        )
        with peer.running():
            pages = [(fetch(), measure(fetch, runs=20).median) for fetch in map(peer.search, self.filters)]
        self._compare_searches(peer.name, pages, mean=100, least=None)

    def _ingest(self, name: str, product: Server | Service, scale: int) -> list[float]:
        oldest = self.workload.events()
        rates = []
        for ingest in INGESTS:
            events = list(itertools.islice(oldest, min(ingest.peer_events * scale, self.workload.count // 2)))
            rates.append(product.ingest(events, batch=ingest.batch, connections=ingest.connections))
            note = f"{len(events):,} events on {ingest.connections} connections, new install, until stored"
            self.results.add(f"{name}: {ingest.name.lower()}", rates[-1], "events/s", note=note)
        return rates

    def _compare_searches(
        self, peer: str, pages: list[tuple[list[str], float]], mean: int, least: int | None
    ) -> None:
        leads = []
        for question, ours, (ids, theirs) in zip(self.questions, self.our_searches, pages, strict=True):
            note = "its answer differs from the scan, so it is left out"
            if ids == self.answers.ids(question):
                leads.append(theirs / ours)
                note = f"Wakelog leads {amount(theirs / ours, 'x')}"
            self.results.add(f"{peer}: {label(question)}", theirs, "ms", note=note)
        note = f"geometric mean of {len(leads)} queries"
        self.results.add(
            f"Lead on {peer}: newest 50", statistics.geometric_mean(leads), "x", at_least=mean, note=note
        )
        self.results.add(f"Lead on {peer}: newest 50, the least", min(leads), "x", at_least=least)
