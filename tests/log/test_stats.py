from datetime import timedelta

import pytest

from wakelog.model.times import timestamp


def test_sums_are_exact_and_what_has_no_price_is_not_free(company):
    priced = {
        "type": "run.ended",
        "agent": "a",
        "usage": {"input_tokens": 2, "output_tokens": 1, "cost_usd": 0.0004},
    }
    company.service.report(*[priced] * 10_000)
    company.service.report(
        {"type": "run.ended", "agent": "b", "usage": {"model": "home-made", "input_tokens": 7}}
    )
    # One query that rollups answer, and one that goes through the index.
    for q in "category:run", "ended":
        (total,) = company.owner.every("/stats", q=q)
        assert total == {
            "key": None,
            "time": None,
            "count": 10_001,
            "tokens": 30_007,
            "cost_usd": "4",
            "unpriced": 1,
        }
        by_agent = company.owner.every("/stats", q=q, by="agent", sort="cost", limit=1)
        assert [(one["key"], one["cost_usd"], one["unpriced"]) for one in by_agent] == [
            ("a", "4", 0),
            ("b", "0", 1),
        ]


def test_days_and_hours_follow_a_zone_that_is_off_the_hour(company):
    midnight = (company.site.clock() - timedelta(days=2)).replace(hour=18, minute=30, second=0, microsecond=0)
    times = [midnight - timedelta(seconds=1), midnight, midnight + timedelta(minutes=59)]
    company.service.report(*({"type": "a.b", "time": timestamp(time)} for time in times))
    for interval, length in ("day", timedelta(days=1)), ("hour", timedelta(hours=1)):
        bars = company.owner.every("/stats", q="type:a.b", interval=interval, tz="Asia/Kolkata")
        assert [(bar["time"], bar["count"]) for bar in bars] == [
            (timestamp(midnight - length), 1),
            (timestamp(midnight), 2),
        ]


def test_an_unknown_dimension_is_refused(company):
    assert "colour" in company.owner.refused(400, "GET", "/stats", by="colour")


@pytest.mark.parametrize("by", ["task", "run"])
def test_the_dearest_come_first_with_all_of_their_events_however_long_the_page(company, by):
    costs = {"Dear": 9, "dear": 7, "tie-b": 5, "tie-a": 5, None: 3, "cheap": 1, "free": 0}
    company.service.report(
        *({"type": "run.ended", by: name, "usage": {"cost_usd": cost}} for name, cost in costs.items()),
        *({"type": "run.started", by: name} for name in costs),
        {"type": "run.started", by: "titled", "task_title": "Dear"},
    )
    expected = [(name, 2) for name in ("Dear", "dear", "tie-a", "tie-b", None, "cheap", "free")]
    for limit in range(1, 9):
        found = company.owner.every("/stats", q="category:run", by=by, sort="cost", limit=limit)
        assert [(row["key"], row["count"]) for row in found] == [*expected, ("titled", 1)]
