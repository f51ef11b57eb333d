import dataclasses
import enum
import json
from datetime import date, timedelta
from decimal import Decimal
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wakelog.client.failures import describe
from wakelog.client.values import plain
from wakelog.model.events import encode


class Colour(enum.Enum):
    RED = "red"


@dataclasses.dataclass
class Login:
    user: str
    pin: str = dataclasses.field(repr=False)


class Unprintable:
    def __str__(self):
        raise RuntimeError


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({1: (Colour.RED, {2})}, {"1": ["red", [2]]}),
        (float("nan"), "nan"),
        (Decimal("0.10"), Decimal("0.10")),
        (date(2027, 1, 2), "2027-01-02"),
        (timedelta(minutes=1), 60.0),
        (b"ok\xff", "ok\\xff"),
        ("a\0b\ud800", "a\ufffdb\ufffd"),
        (PurePosixPath("a/b"), "a/b"),
        (Login("ann", "1234"), {"user": "ann"}),
        (Unprintable(), "[unreadable Unprintable]"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_an_odd_value_becomes_plain_json(value, expected):
    assert plain(value) == expected


def test_a_value_that_holds_itself_is_cut_there():
    loop = {}
    loop["self"] = loop
    assert plain(loop) == {"self": "[circular]"}


leaves = st.none() | st.floats() | st.integers() | st.binary() | st.text(st.characters()) | st.decimals()


@given(
    st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(st.integers() | st.text(), inner))
)
def test_any_value_can_be_encoded(value):
    simple = plain(value)
    assert json.loads(encode(simple), parse_constant=pytest.fail) == json.loads(encode(plain(simple)))


def test_an_error_loses_its_secrets_before_it_is_shortened():
    text = describe(ValueError("x " * 990 + "ghp_" + "a" * 36 + " y" * 500))
    assert "ghp_" not in text
    assert text.endswith("more characters)")


def test_private_text_is_withheld_however_it_is_quoted_and_by_later_readers_too():
    private = 'Tell "Zoë"\nnothing'
    error = ValueError(f"{private} | {private!r} | {json.dumps(private)}")
    expected = "ValueError: [withheld] | '[withheld]' | \"[withheld]\""
    assert describe(error, {"prompt": [private]}) == expected
    assert describe(error) == expected
