from decimal import Decimal

import pytest

from wakelog.web import formats
from wakelog.web.charts import Bar, BarChart


@pytest.mark.parametrize(
    ("amount", "text"),
    [
        (None, "unpriced"),
        (0, "$0.00"),
        ("0.0004", "$0.0004"),
        ("0.005", "$0.005"),
        (Decimal("1204.505"), "$1,204.51"),
    ],
)
def test_money_never_reads_as_free_unless_it_is(amount, text):
    assert formats.money(amount) == text


@pytest.mark.parametrize(
    ("millis", "text"),
    [(850, "850 ms"), (4200, "4.2 s"), (59_990, "1 min"), (185_000, "3 min 5 s"), (3_601_000, "1 h")],
)
def test_a_duration_has_at_most_two_units(millis, text):
    assert formats.duration(millis) == text


@pytest.mark.parametrize(("amount", "text"), [(950, "950"), (12_400, "12.4K"), (999_999, "1M")])
def test_large_numbers_are_shortened(amount, text):
    assert formats.compact(amount) == text


@pytest.mark.parametrize(("tallest", "scale"), [(0, "2 1 0"), (1, "2 1 0"), (3, "4 2 0"), (81, "100 50 0")])
def test_a_chart_of_counts_has_whole_numbers_on_its_scale(tallest, scale):
    assert BarChart([Bar("", {"events": tallest})]).scale == scale.split()
