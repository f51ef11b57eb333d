import html
import re
import shlex
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from tests.support.pages import listed, sentences, words
from wakelog.log.wordings import WORDINGS
from wakelog.query.grammar import parse
from wakelog.web.explorer.histogram import MOST_BARS, histogram

HUMAN = {"kind": "human", "id": "operator-3"}


def ago(**amount):
    return (datetime.now(UTC) - timedelta(**amount)).isoformat()


def completions(company, before, member=None):
    return [one["label"] for one in company.page("/activity/completions", member, before=before).json()]


def test_the_default_is_todays_tasks_approvals_and_budgets_and_says_what_it_hides(company):
    types = ["task.started", "approval.requested", "run.started", "budget.top_up", "deployment.completed"]
    company.service.report(
        {"id": "old", "type": "task.started", "time": ago(days=2)},
        *({"id": type, "type": type} for type in types),
    )
    page = company.page("/activity")
    assert listed(page) == ["budget.top_up", "approval.requested", "task.started"]
    member = company.member()
    text = words(company.page("/activity", member).text)
    assert "2 more events are hidden by the category filter" in text
    assert "The time filter hides events from other times" in text


def test_a_row_is_a_sentence_with_todays_names(company):
    company.agent("designer", name="Dee")
    denial = {"type": "approval.answered", "status": "denied", "payload": {"amount_usd": 480}}
    company.service.report(denial | {"actor": HUMAN, "agent": "designer"})
    company.owner.report({"type": "invoice.sent"})
    assert sentences(company.page("/activity", q="category:approval,invoice")) == [
        "Olivia Owner reported invoice.sent",
        "operator-3 denied Dee’s request for $480",
    ]


@pytest.mark.parametrize(
    "odd", [None, -1, 1e300, 10**30, True, "", "\0", "x" * 5000, [None, 3, {"tool": 1}], {}]
)
def test_payload_keys_of_any_shape_still_show(company, odd):
    keys = (
        "amount_usd duration_ms to checkpoint error tool_calls parent_task parent_run child_run name tokens"
    )
    common = {"task": "t", "run": "r", "payload": dict.fromkeys(keys.split(), odd)}
    types = {type.partition(":")[0] for type in WORDINGS}
    events = [common | {"id": type, "type": type} for type in sorted(types)]
    company.owner.post("/events", events, **{"import": "true"})
    assert len(listed(company.page("/activity", q="task:t"))) == min(len(types), 50)
    assert len(listed(company.page("/tasks/t"))) >= len(types)
    assert company.page("/activity/event", id="task.completed").status_code == 200


def test_a_task_event_shows_its_run_duration_spend_and_checkpoint(company):
    work = {"agent": "designer", "task": "t1", "task_title": "Launch landing page", "run": "r1"}
    outcome = {"duration_ms": 4200, "checkpoint": "https://example.com/c1"}
    company.service.report(
        work | {"id": "a/b", "type": "task.started"},
        work | {"type": "run.ended", "usage": {"input_tokens": 1200, "output_tokens": 300, "cost_usd": 0.25}},
        work | {"type": "task.completed", "payload": outcome},
        work | {"type": "run.ended", "task": "T1", "run": "r2", "usage": {"cost_usd": 9}},
    )
    page = company.page("/activity/event", id="a/b").text
    summary = re.search(r'<dl class="task-summary">.*?</dl>', page, re.DOTALL)[0]
    assert list(map(words, re.findall(r"<dd.*?</dd>", summary, re.DOTALL))) == [
        "Launch landing page", "designer", "r1", "4.2 s", "1,500 tokens · $0.25", "Open checkpoint",
    ]  # fmt: skip
    assert 'href="https://example.com/c1"' in summary


def test_every_value_of_an_open_row_finds_that_event(company):
    payload = {"a": {"b": [1.5, "x, y", True, None]}, "Quote": 'say "hi" \\', "odd key": 1, "sign": ">5"}
    event = {
        "id": "é 1",
        "type": "task.failed",
        "agent": "a b",
        "team": "(x)",
        "task_title": "OR",
        "payload": payload,
    }
    company.service.report(event | {"usage": {"model": "m/1:2"}, "run": "-r", "trigger": "manual"})
    terms = set(re.findall(r'data-term="([^"]*)"', company.page("/activity/event", id="é 1").text))
    assert len(terms) > 15
    assert [term for term in terms if "é 1" not in company.owner.ids(html.unescape(term))] == []


def test_a_limited_member_learns_nothing_from_menus_completions_counts_or_links(company):
    for name in ("mine", "theirs"):
        labels = dict.fromkeys(
            ["id", "agent", "team", "task", "task_title", "run", "status", "trigger"], name
        )
        actor = {"kind": "human", "id": name}
        company.service.report(
            labels
            | {"type": f"{name}.done", "actor": actor, "usage": {"model": name}, "payload": {name: name}}
        )
    mia = company.member(agents=["mine"])
    for field in [
        "id",
        "agent",
        "team",
        "task",
        "run",
        "status",
        "trigger",
        "type",
        "category",
        "actor",
        "model",
        "subject",
    ]:
        assert any("theirs" in label for label in completions(company, f"{field}:t")), field
        offered = " ".join(completions(company, f"{field}:", mia) + completions(company, f"{field}:t", mia))
        assert "mine" in offered, field
        assert "theirs" not in offered, field
    assert completions(company, "payload.", mia) == ["payload.mine:"]
    page = company.page("/activity", mia, q="").text
    assert "theirs" not in page
    assert ">1 event<" in page
    assert company.page("/activity/arrivals", mia, after=0).json()["count"] == 1
    assert listed(company.page("/activity", mia, q="", open="theirs")) == ["mine"]
    for path in ("/activity/event?id=theirs", "/activity/context?id=theirs", "/tasks/theirs", "/runs/theirs"):
        assert company.page(path, mia).status_code == 404


def test_completion_offers_restricted_types_only_with_the_audit_permission(company):
    mia = company.member()
    assert "admin" in completions(company, "category:")
    assert completions(company, "category:", mia) == []


def test_completion_replaces_only_the_value_being_typed(company):
    company.service.report({"type": "task.started", "task": "t", "task_title": "Launch landing page"})
    (offer,) = company.page("/activity/completions", before='a (-task:x,"launch l').json()
    assert offer["text"] == 'a (-task:x,"Launch landing page" '


def test_nothing_opens_without_the_log_permission(company):
    company.service.report({"id": "e", "type": "task.started", "task": "t"})
    mia = company.member(permissions={"log": False})
    paths = ["", "/event?id=e", "/context?id=e", "/completions?before=agent:", "/arrivals?after=0"]
    assert {
        company.page(path, mia).status_code for path in ["/tasks/t", *(f"/activity{p}" for p in paths)]
    } == {403}


@pytest.mark.parametrize("path", ["/activity", "/activity/event?id=e", "/tasks/t"])
def test_showing_an_audit_entry_is_recorded(company, path):
    company.service.report({"id": "e", "type": "approval.requested", "task": "t"})
    mia = company.member()
    company.page(path, mia)
    assert len(company.owner.search(f"type:audit.viewed actor:{mia.id}")) == 1


def test_a_bad_query_shows_its_error_and_no_events(company):
    company.service.report({"type": "task.started"})
    page = company.page("/activity", q="task:x since:banana")
    assert listed(page) == []
    assert "since:banana is not a time" in page.text
    assert 'data-fault="7 12"' in page.text


def test_context_turns_to_the_page_that_holds_the_event(company):
    time = ago(hours=3)
    company.service.report(*({"id": f"e{n}", "type": "x.y", "agent": "a", "time": time} for n in range(200)))
    target = company.page("/activity/context", id="e60").headers["location"]
    assert listed(company.page(target)) == [f"e{n}" for n in range(80, 30, -1)]


def test_a_linked_event_shows_after_it_has_left_the_first_page(company):
    company.service.report(*({"id": f"e{n}", "type": "task.started"} for n in range(60)))
    assert listed(company.page("/activity", open="e0"))[:2] == ["e0", "e59"]


def test_the_page_is_bounded_with_500_agents(company):
    company.service.report(
        *(
            {"type": "task.started", "agent": f"a{n % 500}", "team": f"t{n % 100}", "note": "word " * 200}
            for n in range(1500)
        )
    )
    page = company.page("/activity", q="category:task")
    assert len(listed(page)) == 50
    assert len(page.content) < 150_000
    assert ">1,500 events<" in page.text
    assert len(completions(company, "agent:")) == 12
    assert completions(company, "agent:a499") == ["a499"]
    assert company.page("/activity/arrivals", after=0).json() == {"count": 99, "more": True}


@pytest.mark.parametrize("zone", ["UTC", "America/New_York", "Asia/Kathmandu", "Australia/Lord_Howe"])
def test_each_bar_counts_what_a_zoom_to_it_lists(company, zone):
    first = datetime(2026, 9, 28, tzinfo=UTC)
    times = [first + timedelta(minutes=173 * n) for n in range(320)]
    company.service.report(*({"type": "x.y", "time": time.isoformat()} for time in times))
    for period in [
        "",
        "since:2026-11-01 until:2026-11-01",
        "since:2026-10-01 until:2026-10-07",
        "since:2026-09-01",
    ]:
        query = parse(f"type:x.y {period}", datetime.now(UTC), ZoneInfo(zone))
        drawn = company.read(histogram, query, ZoneInfo(zone), times[-1])
        assert len(drawn.chart.bars) <= MOST_BARS + 2
        assert drawn.total == len(company.owner.search(f"type:x.y {period}", tz=zone))
        edges = map(datetime.fromisoformat, drawn.edges)
        expected = [sum(start <= time < end for time in times) for start, end in pairwise(edges)]
        assert [sum(bar.values.values()) for bar in drawn.chart.bars] == expected


def test_odd_addresses_are_answered_without_a_server_error(company):
    company.service.report({"type": "task.started"}, {"type": "x.y", "time": ago(minutes=-4)})
    queries = [
        "since:0001-01-01", "until:9999-12-31", "since:9999-01-01", "since:1d until:2d",
        "since:1970-01-02", "a AND since:1h",
        "since:0m", "until:1d OR since:1h", "-since:1d", "(", ")", '"', "-", "category:", "NOT", "a OR", "“",
        'category:""', "since:1d,2d", "since:today“x”", "x" * 5000, "é" * 3000, "- since:1d",
    ]  # fmt: skip
    for q in queries:
        assert company.page("/activity", q=q).status_code == (400 if len(q) > 4096 else 200), q
        assert company.page("/activity", q="a", add=q).status_code in (200, 400), q
        assert company.page("/activity/completions", before=q).status_code == 200, q
    for path in ["?cursor=x", "/event", "/context", "/arrivals?after=x", "/arrivals?after=0&q=("]:
        assert company.page(f"/activity{path}").status_code == 400, path


def test_archived_events_are_listed_counted_and_announced(company):
    old = {"task": "t", "run": "r", "time": ago(days=200)}
    company.service.report(
        old | {"id": "begun", "type": "task.started"},
        old | {"id": "asked", "type": "approval.requested"},
        old | {"id": "spent", "type": "run.ended", "usage": {"input_tokens": 7, "cost_usd": 2}},
    )
    assert company.owner.post("/retention/run")["archived"] == 2
    assert "reaches into the archive" not in company.page("/activity").text
    page = company.page("/activity", q="task:t", count="")
    assert listed(page) == ["spent", "asked", "begun"]
    assert "reaches into the archive" in page.text
    assert ">3 events<" in page.text
    assert "7 tokens · $2.00" in company.page("/activity/event", id="begun").text
    assert listed(company.page("/tasks/t")) == ["begun", "asked", "spent"]


def test_an_erased_event_says_so(company):
    company.service.report({"id": "e", "type": "task.started", "note": "private"})
    signoff = company.owner.post("/signoffs", {"action": "erase", "q": "id:e", "reason": "Personal data"})
    company.owner.post(f"/signoffs/{signoff['id']}/approve")
    assert sentences(company.page("/activity", q="id:e")) == [
        "The content of this task.started event was erased"
    ]
    assert "private" not in words(company.page("/activity/event", id="e").text)


def test_the_empty_pages_snippets_send_an_event_that_the_default_view_shows(company):
    key = company.agent().key
    python, shell = map(
        html.unescape,
        re.findall(r'<pre tabindex="0"><code>(.*?)</code>', company.page("/activity").text, re.DOTALL),
    )
    subprocess.run([sys.executable, "-c", python.replace("AGENT_KEY", key)], check=True)
    _, url, _, header, _, body = shlex.split(shell.replace("\\\n", "").replace("AGENT_KEY", key))
    # What curl calls a body that is given with -d.
    headers = dict([header.split(": ")]) | {"Content-Type": "application/x-www-form-urlencoded"}
    company.site.http.post(url, content=body, headers=headers).raise_for_status()
    assert [text.split(" in ")[0] for text in sentences(company.page("/activity"))] == [
        f"designer {verb} Say hello" for verb in ("completed", "completed", "started")
    ]
