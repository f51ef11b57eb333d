from datetime import timedelta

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
