from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wakelog.query.grammar import parse
from wakelog.query.tree import Field
from wakelog.query.words import fold
from wakelog.web.explorer import filters
from wakelog.web.explorer.queries import QueryText, term

NOW = datetime(2027, 1, 2, tzinfo=UTC)

queries = st.recursive(
    st.sampled_from(["a", '"b OR c"', "“d) e”", "agent:x,y", 'task:"p (q"', "since:7d", "w*", "-f"]),
    lambda inner: st.one_of(
        st.builds("{} {} {}".format, inner, st.sampled_from(["", "AND", "OR"]), inner),
        st.builds("{}({})".format, st.sampled_from(["", "-", "NOT "]), inner),
    ),
    max_leaves=6,
)


@given(queries)
def test_splitting_a_query_into_clauses_keeps_its_meaning(query):
    assert parse(str(QueryText.of(query)), NOW) == parse(query, NOW)


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1))
def test_any_value_stands_for_itself_in_a_term(value):
    assert parse(term("task", value), NOW) == Field("task", fold(value))
    assert QueryText.of(term("task", value)).values("task") == [value]


@pytest.mark.parametrize(
    ("query", "added", "result"),
    [
        ("a OR b", "agent:x", "(a OR b) agent:x"),
        ("agent:x,y refund", "agent:y", "refund agent:y"),
        ("-agent:x", "-agent:y", "-agent:x -agent:y"),
        ("is:audit", "is:sensitive", "is:audit is:sensitive"),
        ("since:today a", "since:2h until:1h", "a since:2h until:1h"),
    ],
)
def test_adding_a_term_narrows_the_whole_query(query, added, result):
    assert str(QueryText.of(query).adding(added)) == result


def test_a_menu_changes_only_its_own_term():
    menu = filters.choice(QueryText.of('category:task "a b" -category:run'), "category", filters.CATEGORIES)
    options = {option.label: option.query for option in menu.options}
    assert options["Budgets"] == 'category:task,budget "a b" -category:run'
    assert options["Tasks"] == options["All"] == '"a b" -category:run'


def test_free_text_and_a_zoom_are_not_remembered():
    query = QueryText.of("refund status:failed since:2027-01-01T10:00Z until:2027-01-01T11:00Z")
    assert str(filters.remembered(query)) == "status:failed since:today"
