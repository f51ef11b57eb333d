import json
import signal

import pytest


def test_log_stores_an_event_and_prints_its_id(as_, company):
    arguments = ("log", "run.ended", "Shipped", "--status", "failed", "--cost", "0.10", "--payload", "-")
    ran = as_(company.agent())(*arguments, input='{"build": 42}')
    event = company.owner.get(f"/events/{ran.out.strip()}")
    assert (event["agent"], event["status"], event["note"]) == ("designer", "failed", "Shipped")
    assert (event["usage"], event["payload"]) == ({"cost_usd": 0.1}, {"build": 42})


def test_log_with_an_id_is_safe_to_repeat(as_, company):
    for _ in range(2):
        assert as_(company.owner)("log", "note.added", "--id", "once").out == "once\n"
    assert company.owner.ids("category:note") == ["once"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Shipped"], "category.verb"),
        (["a.b", "--payload", "[1]"], "--payload must be a JSON object"),
        (["a.b", "--time", "noon"], "time"),
        (["a.b", "--cost", "free"], "cost_usd"),
        (["a.b", "caf\udce9"], "UTF-8"),
    ],
)
def test_log_names_what_is_wrong(as_, company, arguments, message):
    ran = as_(company.owner)("log", *arguments)
    assert (ran.status, ran.out) == (1, "")
    assert message in ran.err


def test_a_missing_key_and_a_stopped_server_are_explained(wakelog, new_site):
    site = new_site()
    site.stop()
    assert "WAKELOG_KEY" in wakelog("search", url=site.url).err
    assert "Is it running?" in wakelog("search", url=site.url, key="wl_x").err


def test_search_stops_at_its_limit_and_says_so(as_, company):
    company.service.report(*({"id": str(n), "type": "task.created"} for n in range(1200)))
    few, every = (as_(company.owner)("search", "category:task", "--limit", limit) for limit in (2, 0))
    assert [event["id"] for event in few.lines] == ["1199", "1198"]
    assert "--limit 0" in few.err
    assert (len(every.lines), every.err) == (1200, "")


def test_a_query_may_come_as_the_shell_splits_it(as_, company):
    task = {"task": "t", "task_title": "Launch landing page"}
    company.service.report(task | {"type": "task.failed"}, task | {"type": "task.completed"})
    ran = as_(company.owner)("search", "task:Launch landing page", "-status:completed")
    assert ran.json["type"] == "task.failed"


def test_a_bad_query_is_pointed_at(as_, company):
    ran = as_(company.owner)("search", "status:failed agnet:designer")
    message, query, pointer = ran.err.splitlines()
    assert ran.status == 1 and "agent" in message
    assert query[pointer.index("^") :] == "agnet:designer"


def test_a_terminal_gets_a_table_in_local_time_that_an_agent_cannot_steer(on_a_terminal, company):
    event = {"type": "note.added", "time": "2026-12-03T09:30:00Z", "note": "\x1b]0;title\x07\nnext\u202e"}
    company.agent().report(event)
    heading, row = on_a_terminal(company.owner, "search", "category:note").splitlines()
    assert "DETAILS" in heading
    assert row == r"2026-12-03 18:30:00  designer  note.added  \x1b]0;title\x07\nnext\u202e"


def test_tail_follows_matching_events_until_ctrl_c(launch, company):
    company.service.report({"id": "before", "type": "task.failed"})
    tail = launch(company.owner, "tail", "status:failed", "--after", "0")
    assert json.loads(tail.stdout.readline())["id"] == "before"
    company.service.report({"type": "task.completed"}, {"id": "after", "type": "task.failed"})
    assert json.loads(tail.stdout.readline())["id"] == "after"
    tail.send_signal(signal.SIGINT)
    assert (tail.wait(), tail.stderr.read().strip()) == (130, "")


def test_a_reader_that_leaves_early_causes_no_noise(launch, company):
    company.service.report(*({"type": "task.created"} for _ in range(1000)))
    search = launch(company.owner, "search", "--limit", "0")
    search.stdout.readline()
    search.stdout.close()
    assert search.stderr.read() == ""
