"""Every store must give what the in-memory matcher and a plain sum give."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import get_args
from zoneinfo import ZoneInfo

import pytest
from hypothesis import settings
from msgspec.structs import replace

from tests.support.random_log import ZONES, RandomLog
from tests.support.retention import sign_off, skip_to_seq
from wakelog.log import rollups, rows, search
from wakelog.log.scope import scoped
from wakelog.log.stats import totals
from wakelog.model.events import encode
from wakelog.model.stats import Dimension
from wakelog.model.times import timestamp
from wakelog.query.matcher import Candidate
from wakelog.retention import runs, steps
from wakelog.storage.segments import SEQ_MASK

EVENTS = rollups.BLOCK + 300


class Trial:
    def __init__(self, company, seed):
        self.company = company
        self.random = RandomLog(seed, company.site.clock())
        limited = company.member(permissions={"audit": False}, agents=["Bob", "designer", "größe"])
        self.callers = [company.owner.caller] * 2 + [company.member("max").caller, limited.caller]
        self.expected = {}
        self.matched = 0

    def report(self, count):
        """Learns what was stored from the rows themselves, with no index."""
        events = [self.random.event() for _ in range(count)]
        assert self.company.service.post("/events", events, **{"import": "true"})["accepted"] == count
        self.learn_new()

    def learn_new(self):
        for seq, json in self.company.read(rows.json_after, max(self.expected, default=0), 10_000):
            self.expected[seq] = rows.decode_event(json)

    def change(self, applies, change):
        changed = {seq: change(event) for seq, event in self.expected.items() if applies(event)}
        assert changed
        self.expected = {seq: event for seq, event in (self.expected | changed).items() if event}

    def check(self):
        self.learn_new()
        ordered = sorted(self.expected.values(), key=lambda event: (event.time, event.seq), reverse=True)
        candidates = list(map(Candidate, ordered))
        pick = self.random.pick
        for number in range(settings().max_examples):
            q = "" if number == 0 else self.random.rollup_query() if number % 3 == 0 else self.random.query()
            caller, zone = pick(self.callers) if number else self.callers[0], pick(ZONES)
            query = self.company.read(scoped, caller, q, zone)
            wanted = [candidate.event for candidate in candidates if candidate.matches(query)]
            self.matched += bool(wanted)
            found = self.company.read(paged, query, max(len(wanted) // pick((1, 3)), 1) + pick((0, 1)))
            assert [hit.place.seq for hit in found] == [event.seq for event in wanted], q
            assert [hit.json for hit in found] == list(map(encode, wanted)), q
            by, interval = pick((None, None, *get_args(Dimension))), pick((None, "minute", "hour", "day"))
            sums = self.company.read(totals, query, by=by, interval=interval, zone=ZoneInfo(zone))
            assert {
                (one.key, one.time): [one.count, one.tokens, one.cost_usd, one.unpriced]
                for one in sums
                if one.count
            } == plain_sum(wanted, by, interval, ZoneInfo(zone)), (q, by, interval, zone)


def paged(reader, query, limit):
    hits = []
    while page := search.newest(reader, query, limit, hits[-1].place if hits else None):
        hits += page
        if len(page) < limit:
            break
    return hits


def plain_sum(events, by, interval, zone):
    dropped = {"minute": ["second"], "hour": ["second", "minute"], "day": ["second", "minute", "hour"]}
    sums = defaultdict(lambda: [0, 0, Decimal(), 0])
    for event in events:
        usage = event.usage
        special = {None: None, "actor": event.actor.id, "model": usage and usage.model}
        start = interval and event.at.astimezone(zone).replace(
            microsecond=0, **dict.fromkeys(dropped[interval], 0)
        )
        group = sums[special[by] if by in special else getattr(event, by), start and timestamp(start)]
        group[0] += 1
        if usage:
            group[1] += usage.tokens
            group[2] += usage.cost_usd or 0
            group[3] += usage.cost_usd is None
    return sums


@pytest.fixture
def trial(site):
    company = site.new_company("Random")
    company.agent("writer-7", name="Bob")
    trial = Trial(company, seed=1 if settings().derandomize else datetime.now(UTC).timestamp())
    # Half of the events fall in the index's next generation.
    trial.learn_new()
    company.write(skip_to_seq, SEQ_MASK - EVENTS // 2)
    trial.report(EVENTS)
    yield trial
    assert trial.matched > settings().max_examples // 2


def test_the_hot_store_and_its_rollups_agree_with_the_matcher(trial):
    trial.check()


def test_events_split_between_the_hot_store_and_the_archive_agree_with_the_matcher(trial, monkeypatch):
    company, cutoff = trial.company, trial.company.site.clock() - timedelta(days=90)
    monkeypatch.setattr(steps, "HOT_EVENTS", 60)
    monkeypatch.setattr(runs, "FILE_EVENTS", 150)

    company.owner.post("/retention/run")
    trial.change(lambda event: event.audit is None and event.at < cutoff, lambda e: replace(e, archived=True))
    sign_off(company, "archive", "team:growth")
    trial.change(matching(company, "team:growth"), lambda event: replace(event, archived=True))
    sign_off(company, "purge", "run:run_1 trigger:manual")
    trial.change(matching(company, "run:run_1 trigger:manual"), lambda event: None)
    sign_off(company, "erase", "conversation:chat_2 agent:designer")
    trial.change(matching(company, "conversation:chat_2 agent:designer"), steps.erased)
    # These are hot although they are older than some archived ones.
    trial.report(200)

    assert len(company.read(runs.catalog.live_files)) > 4
    trial.check()


def matching(company, q):
    query = company.read(scoped, company.owner.caller, q)
    return lambda event: Candidate(event).matches(query)
