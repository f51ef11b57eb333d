import re

import wakelog
from tests.support.pages import listed, words
from tests.support.site import eventually
from wakelog.web.timeline.family import MOST_EVENTS


def outline(company, path):
    """The page's timeline as text: event ids, with each branch in brackets."""
    page = company.page(path).text
    timeline = page[page.index('id="timeline"') : page.index('id="why"')]
    marks = re.finditer(r'<section class="branch" id="([^"]*)"|data-id="([^"]*)"|</section>', timeline)
    parts = [f"[{mark[1]}" if mark[1] else mark[2] or "]" for mark in marks]
    return " ".join(parts[:-1]).replace(" ]", "]")


def figures(company, path):
    return dict(re.findall(r'"muted small">(.*?)</span><b class="number">(.*?)</b>', company.page(path).text))


def event(id, type, task=None, run=None, agent="designer", cost=None, **payload):
    usage = cost and {"model": "large", "input_tokens": 100, "cost_usd": cost}
    fields = {
        "id": id,
        "type": type,
        "task": task,
        "run": run,
        "agent": agent,
        "usage": usage,
        "payload": payload,
    }
    return {name: value for name, value in fields.items() if value}


def test_delegated_work_nests_under_the_run_that_handed_it_over(company):
    company.service.report(
        event("wake", "lifecycle.wake") | {"trigger": "scheduled_task"},
        event("t", "task.started", "T"),
        event("r", "run.started", "T", "R"),
        event("d1", "delegation.intra_team", "T", "R", to="helper", child_run="S"),
        event("s", "run.ended", "T", "S", cost=0.1, parent_run="R", tool_calls=[{"tool": "sql"}]),
        event("d2", "delegation.cross_team", "T", "R", to="writer"),
        event("c", "task.started", "C", agent="writer", parent_task="T"),
        event("cr", "run.ended", "C", "CR", agent="writer", cost=0.2),
        event("ask", "approval.requested", run="R"),
        event("other", "run.ended", "t", "X", cost=50),
        event("r2", "run.ended", "T", "R", cost=1, checkpoint="https://example.com/state"),
        event("t2", "task.completed", "T", "R", duration_ms=61_000),
    )
    assert outline(company, "/tasks/T") == "wake t [run-R r d1 [run-S s] d2 [task-C c [run-CR cr]] ask r2] t2"
    assert figures(company, "/tasks/T") == {
        "Cost": "$1.30", "Tokens": "300", "Duration": "1 min 1 s", "Tool calls": "1",
    }  # fmt: skip
    page = company.page("/tasks/T").text
    assert "designer woke up for a scheduled task" in words(page[page.index('id="why"') :])
    assert 'href="https://example.com/state"' in page
    assert outline(company, "/runs/S") == "wake s"
    assert 'href="/runs/R"' in company.page("/runs/S").text


def test_a_run_without_a_task_shows_its_sub_runs(company):
    company.service.report(
        event("a", "run.started", run="a/1"),
        event("b", "run.started", run="B", parent_run="a/1"),
        event("c", "run.ended", run="C", parent_run="B") | {"usage": {"model": "own", "input_tokens": 5}},
    )
    assert outline(company, "/runs/a%2F1") == "a [run-B b [run-C c]]"
    assert figures(company, "/runs/a%2F1")["Cost"] == "unpriced"


def test_a_wake_that_had_ended_is_not_given_as_the_cause(company):
    company.service.report(
        event("w", "lifecycle.wake"), event("s", "lifecycle.sleep"), event("t", "task.started", "T")
    )
    assert outline(company, "/tasks/T") == "t"


def test_parents_that_form_a_ring_show_each_event_once(company):
    company.service.report(
        event("a", "run.started", "T", "A", parent_run="B"),
        event("b", "run.started", "T", "B", parent_run="A"),
        event("c", "task.started", "T", parent_task="T"),
    )
    assert sorted(listed(company.page("/tasks/T"))) == ["a", "b", "c"]


def test_a_long_task_is_cut_short_openly_and_keeps_its_start_and_exact_cost(company):
    usage = (event(f"u{n}", "run.usage", "T", "R", cost=0.004) for n in range(1000))
    company.service.report(event("first", "task.started", "T"), *usage)
    page = company.page("/tasks/T")
    assert listed(page)[0] == "first"
    assert len(listed(page)) == MOST_EVENTS + 1
    assert "some events are left out" in page.text
    assert figures(company, "/tasks/T")["Cost"] == "$4.00"


def test_work_by_a_hidden_agent_is_neither_shown_nor_counted(company):
    company.service.report(
        event("a", "run.ended", "T", "A", cost=1), event("b", "run.ended", "T", "B", "spy", cost=7)
    )
    page = company.page("/tasks/T", company.member(agents=["designer"]))
    assert listed(page) == ["a"]
    assert "$1.00" in page.text
    assert "$8" not in page.text


def test_what_the_client_reports_forms_one_tree(company, site):
    agent = wakelog.Agent(site.url, company.agent("designer").key)
    with agent.task("Launch", id="T") as task, task.run(id="R") as run:
        run.usage("own", input_tokens=10, cost_usd="0.5")
        run.tool_call("sql", ms=4, failed=True)
        task.delegate("writer")
        with agent.task("Copy", id="C") as child, child.run(id="CR") as inner:
            inner.usage("own", input_tokens=5, cost_usd="0.25")
    eventually(lambda: company.owner.search("task:T type:task.completed"))
    shape = re.sub(r"[0-9a-f-]{36}", ".", outline(company, "/tasks/T"))
    assert shape == ". [run-R . . . [task-C . [run-CR . . .] .] .] ."
    assert figures(company, "/tasks/T")["Cost"] == figures(company, "/runs/R")["Cost"] == "$0.75"
