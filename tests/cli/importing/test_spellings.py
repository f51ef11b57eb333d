import pytest


def table(column, *cells, mark=","):
    return f"type{mark}{column}\n" + "".join(f'a.b{mark}"{cell}"\n' for cell in cells)


def times(ran):
    return [event["time"] for event in ran.lines]


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-12-14T15:05:00Z",
        "2026-12-14 15:05",
        "2026-12-14T16:05:00+0100",
        "2026/12/14 15:05:00",
        "2026年12月14日 15:05",
        "14.12.2026 15:05",
        "14/12/26 15:05",
        "12/14/2026 3:05 PM",
        "14-Dec-2026 15:05",
        "December 14, 2026 at 10:05 am EST",
        "Mon, 14 Dec 2026 15:05:00 GMT",
        "Mon Dec 14 2026 17:05:00 GMT+0200 (Eastern European Standard Time)",
        "1797260700",
        "1797260700000",
        "46370.628472222",
    ],
)
def test_a_time_means_the_same_however_it_is_spelled(show, spelling):
    assert times(show(table("time", spelling))) == ["2026-12-14T15:05:00Z"]


@pytest.mark.parametrize(
    ("spelling", "message"),
    [
        ("01/02/2026", "--date-order"),
        ("Dec 14 15:05", "lacks its year"),
        ("2026-12-14 15:05 CST", "zone"),
        ("2026-02-30", "is not a time"),
    ],
)
def test_an_unclear_time_is_named_and_not_guessed(show, spelling, message):
    ran = show(table("time", spelling))
    assert (ran.status, ran.lines) == (1, [])
    assert ran.err.startswith("line 2: time: ") and message in ran.err


def test_an_option_or_a_later_row_settles_day_and_month(show):
    assert times(show(table("time", "01/02/2026"), "--date-order", "month-first")) == ["2026-01-02T00:00:00Z"]
    assert times(show(table("time", "01/02/2026", "25/02/2026")))[0] == "2026-02-01T00:00:00Z"


def test_rows_that_disagree_about_day_and_month_settle_nothing(show):
    assert "line 2: " in show(table("time", "01/02/2026", "25/02/2026", "02/25/2026")).err


def test_a_time_without_a_zone_takes_the_heading_then_the_option_then_utc(show):
    noon, option = "2026-07-01 12:00", ("--tz", "America/New_York")
    assert times(show(table("Time (Europe/Zurich)", noon), *option)) == ["2026-07-01T10:00:00Z"]
    assert times(show(table("time", noon), *option)) == ["2026-07-01T16:00:00Z"]
    assert "1 time had no zone: read as UTC" in show(table("time", noon)).err


def test_an_hour_that_came_twice_needs_its_offset(show):
    assert "clocks changed" in show(table("time", "2026-11-01 01:30"), "--tz", "America/New_York").err


def test_date_and_time_may_have_a_column_each(show):
    assert times(show("type,Date,Time\na.b,14.12.2026,15:05\n")) == ["2026-12-14T15:05:00Z"]


@pytest.mark.parametrize("spelling", ["1234.5", "$1,234.50", "1.234,5", "1\xa0234,50 USD", "1.2345E+03"])
def test_an_amount_means_the_same_however_it_is_spelled(show, spelling):
    assert show(table("cost", spelling, mark=";")).json["usage"] == {"cost_usd": 1234.5}
    assert show(table("amount_usd", spelling, mark=";")).json["payload"] == {"amount_usd": 1234.5}


def test_an_unclear_cost_waits_for_an_option_or_another_row(show):
    def first_cost(ran):
        return ran.lines[0]["usage"]["cost_usd"]

    assert "could be 1.234 or 1234" in show(table("cost", "1,234", mark=";")).err
    assert first_cost(show(table("cost", "1,234", mark=";"), "--decimal", "point")) == 1234
    assert first_cost(show(table("cost", "1,234", "0,5", mark=";"))) == 1.234


def test_another_currency_is_not_taken_for_dollars(show):
    assert "not an amount in US dollars" in show(table("cost", "€5")).err
